"""What teams pay for a service. The node costs 144 a day, and `lustre` 100."""

import csv

import pytest

from finops.common.errors import ConfigError
from tests.support.estate import DAY, NEXT_DAY, near
from tests.support.meters import add_lustre, report
from tests.support.month_end import APRIL, MARCH, corrections, done, freeze, journal, month_end, price, settle
from tests.support.pages import soup

on_demand = pytest.mark.on_demand
pytestmark = pytest.mark.shared_range


def shares(estate, day=DAY):
    query = f"select team, sum(cost) from ledger where node = 'lustre' and day = '{day}' group by 1"
    return dict(estate.sql(query))


def metered(estate, *days, **changes):
    add_lustre(estate, **changes)
    estate.heartbeat(*days)
    return estate


def test_teams_pay_for_what_they_have_and_the_quantity_reaches_every_output(estate):
    report(metered(estate, DAY, NEXT_DAY), a=25, b=50)
    assert estate.cli_run(last=NEXT_DAY).code == 0
    assert shares(estate) == {"a": 25, "b": 50, "__idle__": 25}
    assert shares(estate, NEXT_DAY) == {"__unobserved__": 100}
    assert estate.teams("service_cost") == {"a": 25, "b": 50}
    assert estate.findings("meter_gap") == {"lustre": 100}
    assert estate.sql("select status from coverage where source = 'meter/lustre' order by day") == [
        ("complete",),
        ("missing",),
    ]
    assert estate.one("select sum(cost) from idle_cost where node = 'lustre'") == 25
    assert estate.one("select kind, quantity, unit, unit_price from ledger where team = 'a'") == (
        ("Metered", 25, "TiB-Days", 1)
    )
    folder = estate.root / "focus_exports/2026-03/teams/a"
    with (folder / "focus.csv").open() as file:
        [row] = csv.DictReader(file)
    assert (float(row["ConsumedQuantity"]), row["ConsumedUnit"], row["ServiceName"]) == (25, "TiB-Days", "lustre")
    assert "lustre 25.000 TiB-Days 1.000000 25.00" in " ".join(soup(folder / "showback.html").get_text(" ").split())
    assert "lustre 25.000 TiB-Days 1.000000 25.00" in " ".join(done(estate, "explain", "--team", "a").split())
    assert "lustre lab 100.00 100.00 1.000000 TiB-Days" in " ".join(done(estate, "price", "--day", DAY).split())
    done(estate, "price", "export", "--day", DAY)
    assert [one.name for one in (estate.root / "price_exports/opencost").iterdir()] == ["c1"]


@on_demand
@pytest.mark.parametrize(
    ("used", "expected", "unit"),
    [
        ({"a": 25, "b": 50}, {"a": 100 / 3, "b": 200 / 3}, "TiB-Days"),
        ({"a": 25 * 10**12, "b": 50 * 10**12 + 1}, {"a": 100 / 3, "b": 200 / 3}, "1000000 TiB-Days"),
        ({"a": 0.0025, "b": 0.005}, {"a": 100 / 3, "b": 200 / 3}, "TiB-Days"),
        ({"a": 0}, {"__idle__": 100}, "Days"),
        ({}, {"__unobserved__": 100}, "Days"),
    ],
)
def test_without_a_capacity_teams_share_all_of_the_cost(estate, used, expected, unit):
    report(metered(estate, capacity=None), **used)
    assert shares(estate.run()) == near(expected)
    assert estate.one("select distinct unit from ledger where node = 'lustre'") == unit


@pytest.mark.settled
def test_a_total_keeps_its_unit_however_large_it_grows(estate):
    report(metered(estate, DAY, NEXT_DAY, unit="Queries", measures="total", capacity=None), a=300, b=100)
    report(estate, NEXT_DAY, a=30_000_001, b=19_999_999)
    assert estate.run(DAY, NEXT_DAY).sql("select quantity, unit, cost from ledger where team = 'a' order by day") == [
        (300, "Queries", 75),
        (30_000_001, "Queries", 60.000002),
    ]
    columns = "ConsumedQuantity, ConsumedUnit, PricingQuantity, PricingUnit, ListUnitPrice"
    assert estate.sql(f"select {columns} from focus where x_Team = 'a' order by 1") == [
        (300, "Queries", 300, "Queries", 0.25),
        (30_000_001, "Queries", 30.000001, "1000000 Queries", 2),
    ]


@on_demand
def test_a_service_without_a_meter_is_unobserved_while_it_is_in_service(estate):
    del metered(estate, DAY, NEXT_DAY, retired=NEXT_DAY).settings["meters"]
    assert shares(estate.run(DAY, NEXT_DAY)) == {"__unobserved__": 100}
    assert shares(estate, NEXT_DAY) == {}


@on_demand
def test_it_is_priced_like_a_pool_and_its_capacity_may_grow(estate):
    # 100 of lease, 50 of depreciation, 24 of energy, and half of the site's 20.
    estate.hardware["sites"]["lab"] |= {"energy_price_kwh": 1, "shared_opex_per_year": {"staff": 7300}}
    capacity = [{"from": "2026-01-01", "value": 100}, {"from": NEXT_DAY, "value": 200}]
    metered(estate, DAY, NEXT_DAY, capacity=capacity, capex={"all": 18250}, depreciation_years=1, power_kw=1)
    for day in (DAY, NEXT_DAY):
        report(estate, day, a=50)
    assert shares(estate.run(DAY, NEXT_DAY)) == {"a": 92, "__idle__": 92}
    assert shares(estate, NEXT_DAY) == {"a": 46, "__idle__": 138}
    assert estate.one("select charge from depreciation_schedule where node = 'lustre'") == 100


@on_demand
@pytest.mark.parametrize(("classes", "cost"), [({}, 100), ({"classes": ["box", "lustre"]}, 110)])
def test_without_power_it_bears_only_the_site_costs_that_list_it(estate, classes, cost):
    estate.hardware["sites"]["lab"]["shared_opex_per_year"] = {"staff": {"amount": 7300} | classes}
    report(metered(estate), a=100)
    assert shares(estate.run()) == {"a": cost}
    assert sum(estate.teams().values()) == near(144 + 100 + 20)


@on_demand
def test_rules_and_aliases_apply(estate):
    metered(estate).settings["teams"] = {
        "aliases": {"old": "a"},
        "rules": [
            {"team": "b", "meter": "lustre", "meter_team": "Proj-*"},
            {"team": "b", "labels": {"team": "vision-*"}},
            {"team": "b", "labels": {"team": "*"}, "namespace": "*"},
            {"team": "b", "cluster": "*"},
        ],
        "directory": {"a": {}, "b": {}},
        "only_listed": True,
    }
    names = {"": 64, "A": 1, " old": 2, "proj-7": 4, "vision-x": 8, "stranger": 16, "__idle__": 0.5}
    report(estate, **names)
    assert shares(estate.run()) == {"a": 3, "b": 12, "__unowned__": 80.5, "__idle__": 4.5}
    assert estate.findings("unowned_readings") == {"lustre": 64.5}


@on_demand
def test_an_address_is_masked_and_its_alias_still_matches(estate):
    metered(estate).settings["teams"] = {"aliases": {"joe@example.com": "a"}}
    report(estate, **{"Joe@example.com": 10, "ann@example.com": 20})
    found = shares(estate.run())
    assert (found["a"], [cost for team, cost in found.items() if team.startswith("masked-")]) == (10, [20])
    assert "example.com" not in estate.stored_text()


@on_demand
@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        # The bases are 25, 50 and 24, and 120 of the node and 25 of the service are idle.
        ("estate", {"a": 145 * 25 / 99, "b": 145 * 50 / 99, "c": 145 * 24 / 99}),
        ("cluster", {"a": 25 / 3, "b": 50 / 3, "c": 120}),
    ],
)
def test_idle_policy_spreads_what_nobody_has(estate, scope, expected):
    report(metered(estate), a=25, b=50)
    estate.pod("train", gpus=1, team="c")
    estate.settings["policy"] = {"idle": "proportional", "idle_scope": scope}
    assert estate.run().teams("idle_share_cost") == near(expected | {"__idle__": -145})


@pytest.mark.settled
def test_a_true_up_follows_what_teams_paid_for_the_service(estate):
    report(metered(estate), a=25, b=50)
    estate.put("pricing/adjustments.csv", f"date,description,amount,part,pool\n{DAY},Invoice,10,opex,as_charged\n")
    assert estate.run().teams("adjustment_cost") == near({"a": 2.5, "b": 5, "__idle__": 2.5})


def test_a_close_books_it_and_a_mended_report_corrects_it(tmp_path):
    estate = month_end(tmp_path)
    add_lustre(estate)
    for day in (MARCH, APRIL):
        report(estate, day, a=25, b=50)
    freeze(price(estate, MARCH, APRIL))
    report(estate, MARCH, a=40, b=50)
    assert estate.cli_run(first=MARCH, last=APRIL).code == 0
    booked = journal(estate)
    assert booked["gpu-chargeback", "CC-1"] == 2 * 28 + 25
    assert sum(amount for (account, _), amount in booked.items() if account == "recovery-opex") == -100
    assert corrections(estate) == {"a": 15, "__idle__": -15}
    assert estate.one("select quantity, unit from correction_details where team = 'a'") == (15, "TiB-Days")
    assert "15 more TiB-Days" in soup(estate.root / "focus_exports/2026-04/teams/a/showback.html").text
    done(estate, "verify")
    # The closed month keeps its readings without the meter, and follows a mended price.
    del estate.settings["meters"]
    estate.hardware["services"]["lustre"]["opex_per_year"] = {"lease": 73000}
    assert corrections(settle(estate)) == {"a": 80 - 25, "b": 100 - 50, "__idle__": 20 - 25}
    estate.hardware["services"]["renamed"] = estate.hardware["services"].pop("lustre")
    with pytest.raises(ConfigError, match="lacks lustre, which was charged for 2026-03-31 in a closed month"):
        settle(estate)
