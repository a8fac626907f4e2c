"""The planner and `finops price` on an estate that rents. See tests/support/rented.py for the prices."""

import json

import pytest

from finops.engine.database import open_engine
from finops.planning.offers import why_no_offer
from finops.views.planning.measured import PaidRent
from tests.support.estate import DAY, Estate, near
from tests.support.rented import OpenCostCluster, own_nothing, rent, with_own_node

M = 10**6


def with_a_burst(root):
    """For three hours a node is rented. `llm` holds half of it, and serves 12M tokens."""
    estate = Estate(root)
    rent(estate)
    cluster = with_own_node(OpenCostCluster(estate))
    cluster.node("burst-1", (10, 13))
    cluster.pod("serving", "burst-1", (10, 13), gpus=4, team="platform")
    estate.settings["models"] = [{"name": "llm", "pods": {"namespace": "serving"}, "requests": {"model_id": "llm-*"}}]
    estate.settings["external_models"] = [{"name": "api", "currency": "EUR", "requests": {"model_id": "api"}}]
    estate.request(tokens=(12 * M, 0))
    estate.request(model_id="api", tokens=(36 * M, 0), spend=1000)
    return estate.run()


@pytest.fixture
def renting(built_once):
    return built_once(with_a_burst)


def answer(estate, *arguments):
    outcome = estate.cli(*arguments, "--json")
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def test_what_was_paid_is_an_offer(renting):
    [offer] = answer(renting, "plan", "tco", "--utilisation", "50%")["renting"]
    # 120 for 24 GPU-hours, against a box that costs 144 for 96.
    assert (offer["offer"], offer["gpu_hour"]) == ("Paid for burst at Nimbus in March 2026", 5)
    assert offer["break_even_utilisation"] == near(0.3)


def test_traffic_that_moves_to_rented_nodes_costs_rent(renting):
    moved = answer(renting, "plan", "move", "api", "llm")
    # It needs 36 GPU-hours and 12 are free, so one more node runs all day.
    assert (moved["nodes_to_add"], moved["capex"], moved["cash_saved"]) == (1, 0, near(1000 - 960))


@pytest.mark.parametrize("command", [["tco"], ["rate"], ["size", "--requests-per-day", "1"]])
def test_a_rented_class_is_nothing_to_buy(renting, command):
    assert "burst is rented by the hour" in renting.cli("plan", *command, "--class", "burst").err


def test_prices_of_an_estate_that_owns_nothing(estate):
    rent(estate)
    own_nothing(estate)
    estate.write()
    [group] = answer(estate, "price", "--day", DAY)["rented"]
    assert group["cost_per_node_hour"] == 40
    assert [float(one["unit_price"]) for one in group["resources"]] == near([4.5, 0.24, 0.016])
    assert "all nodes on 2026-03-02 are rented" in estate.cli("price", "export", "--day", DAY).err


@pytest.mark.parametrize(
    ("rented", "owned", "fits"),
    [
        ("NVIDIA-H100-80GB-HBM3", "H100 SXM5 80GB", True),
        (None, "H100", True),
        ("H100", None, False),
        ("L4", "L40S 48GB", False),
        ("A100 40GB", "A100 80 GB", False),
    ],
)
def test_an_offer_needs_the_same_card(rented, owned, fits):
    assert (why_no_offer(PaidRent("burst", "Nimbus", rented, "2026-03", 8, 40, 40, 5), owned) is None) == fits


@pytest.mark.parametrize(("month", "chosen"), [("2026-04", "2026-03"), ("2026-05", "2026-05"), ("2026-01", "2026-02")])
def test_a_month_without_a_burst_takes_the_one_before(month, chosen):
    months = "from (values (date '2026-02-01'), (date '2026-03-01'), (date '2026-05-01')) as months (day)"
    node = "'burst' as node_class, 'Nimbus' as site, 'H100' as gpu_model, 'gpu' as resource, true as is_rented"
    with open_engine() as engine:
        engine.provide_view("node_price", f"select day, {node}, 8 as capacity_hours, 40 as rental_cost {months}")
        paid = "day as cost_month, 'rented' as part, 'burst' as origin, 40 as cost"
        engine.provide_view("recovered_cost", f"select {paid} {months}")
        engine.provide_rows({"report_period": [{"first_day": f"{month}-01", "last_day": f"{month}-28"}]})
        assert [row["month"] for row in engine.read("paid_rent")] == [chosen]
