"""`finops plan rate`, and the planner on leases, shared assets and the cost of capital."""

import json

import pytest
import yaml

from finops.config.rates import Rate
from finops.engine.database import open_engine
from finops.schema.charges import kind_rows
from tests.support.chargeback import chargeback
from tests.support.estate import BOX, DAY, near

pytestmark = pytest.mark.on_demand

LEASED = {key: value for key, value in BOX.items() if key not in ("capex", "depreciation_years")}
LEASED |= {"opex_per_month": {"lease": 2400}}


def plan(estate, *arguments):
    outcome = estate.cli("plan", *arguments, "--json")
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def rate(estate, *arguments, period="2027-01"):
    return plan(estate, "rate", "--period", period, *arguments)


def test_the_manuals_first_rate_can_be_pasted(estate):
    estate.write()
    shown = estate.cli("plan", "rate", "--period", "2027-Q1", "--utilisation", "50%", "--carry", "-24").out
    [entry] = yaml.safe_load(shown[shown.index("rate_card:") :])["rate_card"]
    assert Rate.model_validate(entry).by_resource == {"gpu": 3.0056, "cpu": 0, "ram": 0}
    assert "Give --utilisation" in estate.cli("plan", "rate", "--period", "2027-01").err


def test_the_cost_follows_the_price_book_day_by_day(estate):
    """The node is written off after 10 January. Its book value on those mornings is 1,000, 900, … 100."""
    estate.nodes = ["c1,n1,box,lab,2026-01-11,,,"]
    support = [{"from": "2026-01-01", "value": 365}, {"from": "2027-01-21", "value": 730}]
    estate.hardware["classes"]["box"] |= {"capex": {"all": 36_500}, "depreciation_years": 1}
    estate.hardware["classes"]["box"]["opex_per_year"] = {"support": support}
    estate.hardware["cost_of_capital"] = 0.365
    estate.write()
    lines = rate(estate, "--utilisation", "1")["cost_lines"]
    assert lines == near({"depreciation": 1000, "energy": 0, "opex": 20 + 22, "site_opex": 0, "capital": 5.5})


def test_measured_use_and_the_difference_are_carried(built_once):
    """Three of four cards were held or reserved, and each of two days recovered 36 too much."""
    estate = built_once(chargeback)
    answer = rate(estate)
    assert (answer["carried_forward"], answer["resources"][0]["rate"]) == near((72, (31 * 144 - 72) / (31 * 72)))
    # Half of the cores are held, so at cost they recover 12 a day.
    at_cost = rate(estate, "--cpu", "cost", "--carry", "0")
    assert at_cost["rate_card_entry"] == "{class: box, from: 2027-01-01, gpu: 1.8333, ram: 0}"
    assert rate(estate, period="2026-04")["carried_from"] == ["2026-03"]


def test_idle_that_policy_spreads_is_not_recovered_twice(estate):
    """48 GPU-hours at 1.5 and 48 of spread cores and memory leave 24 of the 144."""
    estate.settings |= {"rate_card": [{"class": "box", "gpu": 1.5, "from": DAY}], "policy": {"idle": "proportional"}}
    estate.pod("train", gpus=2, team="a")
    answer = rate(estate.run(depth="published"))
    assert (answer["carried_forward"], answer["resources"][0]["rate"]) == near((-24, (31 * 96 + 24) / (31 * 48)))
    before, after = answer["caveats"]
    assert ("idle cost of 2026-03-01," in before, "2026-03-03 to 2026-12-31 is not known" in after) == (True, True)


def test_a_class_without_gpus_gets_a_rate_for_each_resource_in_the_next_fiscal_year(estate):
    estate.settings |= {"fiscal_year_start": 4, "until": "2026-06-01"}
    estate.hardware["classes"]["box"] |= {"gpus": 0, "split": {"cpu": 2, "ram": 1}}
    estate.nodes = ["c1,n1,box,lab,2026-01-01,2027-04-03,,"]
    estate.write()
    answer = plan(estate, "rate", "--utilisation", "0.5")
    assert (answer["cost"], answer["to"]) == (near(288), "2028-03-31")
    assert answer["rate_card_entry"] == "{class: box, from: 2027-04-01, cpu: 0.8, ram: 0.04}"


@pytest.fixture
def paperwork(estate):
    """Two nodes of 4 GPUs, with 9 kW and 1 kW."""
    prepaid = {"server": 100_000, "support": {"amount": 30_000, "years": 3}}
    estate.hardware["classes"]["box"] |= {"power_kw": 9, "capex": prepaid, "depreciation_years": 5}
    estate.hardware["classes"]["leased"] = LEASED | {"power_kw": 1}
    estate.nodes.append("c1,n2,leased,lab,2026-01-01,,,")
    estate.hardware["sites"]["lab"]["shared_opex_per_year"] = {
        "staff": 6000,
        "space": {"amount": 10_000, "by": "power"},
    }
    switch = {
        "site": "lab",
        "in_service": "2026-01-01",
        "depreciation_years": 5,
        "capex": {"all": 20_000},
        "by": "gpus",
    }
    estate.hardware |= {"assets": {"switch": switch}, "cost_of_capital": 0.1}
    estate.settings["until"] = "2026-06-01"
    estate.write()
    return estate


def test_a_year_with_prepaid_lines_weighted_costs_and_capital(paperwork):
    asked = ["tco", "--class", "box", "--utilisation", "1"]
    answer = plan(paperwork, *asked, "--cloud-price", "2")
    lines = {"depreciation": 30_000, "energy": 0, "opex": 0, "site_opex": 3000 + 9000}
    assert answer["yearly_lines"] == near(lines | {"shared_assets": 2000 + 500, "cost_of_capital": 6500})
    # Five years write off the server, and five thirds of the support. The cost of capital is a running cost.
    assert answer["payback_months"] == near(12 * 150_000 / (2 * 4 * 8760 - 21_000))
    assert plan(paperwork, *asked, "--years", "4")["yearly_lines"]["depreciation"] == near(25_000 + 10_000)


def test_a_lease_has_nothing_to_write_off(paperwork):
    asked = ["--class", "leased", "--utilisation", "1"]
    assert plan(paperwork, "tco", *asked)["yearly_cost"] == near(28_800 + 3000 + 1000 + 2500)
    factors = {one["name"] for one in plan(paperwork, "sensitivity", *asked)["factors"]}
    assert factors == {"utilisation", "opex", "energy_price", "pue"}
    assert "Add --years" in paperwork.cli("plan", "tco", *asked, "--capex", "5").err


def test_the_balance_runs_over_the_months_with_a_rate():
    """February had no rate. Of March's corrections only the one for January that no team bears counts."""
    months = "('2026-01-01'::date, -10, 4, true), ('2026-02-01', 99, 0, false), ('2026-03-01', 5, 0, true)"
    booked = "('2026-01-05'::date, '__idle__', 7), ('2026-01-05', 'a', 99), ('2026-02-05', '__idle__', 99)"
    recovery = f"(values {months}) as given (month, difference, idle_spread, has_rate)"
    ledger = f"(values {booked}) as given (original_day, team, cost)"
    with open_engine() as engine:
        engine.provide_rows({"charge_kind": kind_rows()})
        engine.provide_view("recovery", f"select 'box' as class, * from {recovery}")
        engine.provide_view("ledger", f"select date '2026-03-31' as day, 'Correction' as kind, * from {ledger}")
        assert [(row["left_over"], row["adjusted"]) for row in engine.read("class_balance")] == [(-6, 7), (-1, 7)]
