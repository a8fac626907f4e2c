"""adjustments.csv, and the tie-out to actuals.csv."""

import json
from datetime import date
from decimal import Decimal

import pytest

from finops.common.errors import ConfigError
from finops.config.manual_amounts import read_actuals
from finops.config.workspace import Workspace
from tests.support.estate import DAY, near
from tests.support.month_end import APRIL, MARCH, corrections, done, freeze, journal, price, settle
from tests.support.pages import assert_pages_equal_tables

HEADER = "date,amount,team,pool,until,namespace,part,description\n"


def test_amounts_go_to_a_team_or_over_a_pool(priced):
    estate = priced
    estate.settings["teams"]["aliases"] = {"old-a": "a"}
    estate.settings["policy"] = {
        "shared": [{"name": "services", "pods": {"namespace": "none"}, "split": {"a": 1, "z": 3}}]
    }
    estate.put(
        "pricing/adjustments.csv",
        f"{HEADER}{MARCH},20 USD,Old-A,,,train,,=Licence\n{MARCH},-8,,Services,,,opex,Rebate\n"
        f"2026-03-30,90,,all,2026-04-02,,,Support\n{MARCH},2,,all,,,external,Invoice\n{APRIL},1,tpyo,,,,,\n",
    )
    estate.run(MARCH, APRIL, offline=True, depth="published")
    # Support is 30 a day, by bases of 56 to 28. Only b has external spend.
    assert estate.teams("adjustment_cost", "month(day) = 3") == near({"a": 10 - 2 + 20, "b": 10 + 2, "z": -6})
    assert estate.teams("adjustment_cost", "month(day) = 4") == near({"a": 20, "b": 10, "tpyo": 1})
    assert estate.one("select adjustment_cost from namespace_cost where namespace = 'train' and month(day) = 3") == 10
    assert estate.findings("adjustment_team_unknown") == {"tpyo": 1}
    assert estate.one("select sum(EffectiveCost) from focus where x_RowKind = 'Manual'") == near(65)
    assert ",'=Licence," in (estate.root / "focus_exports/2026-03/teams/a/focus.csv").read_text()
    done(estate, "close", "2026-03")
    credits = {account: amount for (account, _), amount in journal(estate).items() if "recovery" in account}
    assert (credits["recovery-other"], credits["recovery-opex"], credits["recovery-external-apis"]) == (-40, 8, -7)
    assert assert_pages_equal_tables(estate) > 100


@pytest.mark.on_demand
def test_an_amount_that_nobody_can_take_is_not_lost(estate):
    estate.heartbeat()
    estate.put("pricing/adjustments.csv", f"{HEADER}{DAY},5,,all\n{DAY},7,,all,,,energy\n")
    assert estate.run().teams("adjustment_cost") == {"__unowned__": 12}
    assert estate.findings("cost_not_spread") == {"all": 12}


def read(estate, content):
    estate.write()
    estate.put("pricing/adjustments.csv", content)
    return Workspace.open(estate.root).price_book.adjustments


@pytest.mark.parametrize(
    "content",
    [
        "date,amount,team\n2026-03-31,-1234.5,a\n",
        "Adjustments 2026\r\n\r\n Day ;Amount;TEAM;Notes\r\n31.03.2026;-1.234,50 €;a;x\r\n;;;\r\n".encode("cp1252"),
        'date\tamount\tteam\n31 Mar 2026\t"(1,234.50)"\ta\n'.encode("utf-16"),
        '\ufeffdate,amount,currency,team\n3/31/2026,"-€1,234.50",eur,a\n',
        "date;amount;team\n2026/03/31;1 234,50-;a\n",
    ],
)
def test_the_file_as_people_save_it(estate, content):
    [one] = read(estate, content)
    assert (one.since, one.amount, one.currency, one.team) == (date(2026, 3, 31), Decimal("-1234.5"), "EUR", "a")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("03/04/2026,5,a", "column date: '03/04/2026' could have the day or the month first"),
        (f"{DAY},1.500,a", "column amount: '1.500' could be a decimal or a thousands separator"),
        (f"{DAY},,a", "column amount: is empty"),
        (f"{DAY},--5,a", "column amount: '--5' is out of range"),
        (f"{DAY},5", "column team: give either a team or a pool"),
        (f"{DAY},5,a,all", "column team: give either a team or a pool"),
        (f"{DAY},5,__idle__", "column team: '__idle__' is reserved"),
        (f"{DAY},5,,al", "column pool: the policy of 2026-03-02 has no pool 'al'. Did you mean 'all'?"),
        (f"{DAY},5,a,,{DAY}", "column until: must be after date"),
        (f"{DAY},5,a,,,,enrgy", "column part: 'enrgy' is no part of the cost. Did you mean 'energy'?"),
        ("2025-03-02,5,a", "column date: is before `start: 2026-03-02`"),
        ("2026-04-01,5,a", "column date: is not before `until: 2026-04-01`"),
        (f"{DAY},5 GBP,a", "needs"),
        (f"{DAY},5,,as_charged", "column part: must name the cost that as_charged is to follow"),
    ],
)
@pytest.mark.on_demand
def test_a_bad_row_is_named(estate, row, message):
    estate.settings |= {"start": DAY, "until": APRIL}
    estate.heartbeat()
    estate.put("pricing/adjustments.csv", f"{HEADER}{row}\n")
    with pytest.raises(ConfigError) as refusal:
        estate.run()
    assert f"adjustments.csv, row 2, {message}" in str(refusal.value)


def test_a_file_left_empty_by_a_failed_export_is_no_refund(estate):
    with pytest.raises(ConfigError, match="no header row found"):
        read(estate, "")


def test_a_file_under_a_name_that_is_not_read_is_refused(estate):
    estate.put("pricing/Adjustments.CSV", HEADER)
    estate.write()
    assert "Save it as adjustments.csv" in estate.cli("price").err


@pytest.mark.parametrize("month", ["2026-03", "3/2026", "Mar-26", "March 2026", "2026-03-31", "01.03.2026", "202603"])
def test_months_as_spreadsheets_write_them(estate, month):
    estate.write()
    path, workspace = (
        estate.put("pricing/actuals.csv", f"Month;Part;Actual\n{month};Electricity;5\n"),
        Workspace.open(estate.root),
    )
    [actual] = read_actuals(path, workspace.price_book.hardware, workspace.settings)
    assert (actual.month, actual.part) == (date(2026, 3, 1), "energy")


def differences(estate, *flags):
    parts = json.loads(done(estate, "tie-out", "2026-03", "--json", *flags))["parts"]
    return {(row["part"], row["origin"]): row["difference"] for row in parts}


def test_the_drafted_adjustment_closes_the_difference(priced):
    estate = priced
    estate.hardware["sites"]["far"] = {"pue": 1, "energy_price_kwh": 2}
    estate.nodes.append("c1,n2,box,far,2026-01-01,,,")
    freeze(price(estate, MARCH, APRIL, offline=True))
    estate.put(
        "pricing/actuals.csv",
        "month,part,amount,site,vendor\n2026-03,energy,20,lab\n2026-03,energy,10,LAB\n2026-03,depreciation,285\n"
        "2026-03,external,14 USD,,vendor\n2026-04,energy,999\n",
    )
    # One site's bill is not set against the energy of both.
    open_items = {("depreciation", None): -3, ("energy", "lab"): 6, ("external", "Vendor"): 2}
    assert differences(estate, "--draft") == near(open_items | {("energy", "far"): None})
    (estate.root / "pricing/adjustments.draft.csv").rename(estate.root / "pricing/adjustments.csv")
    assert "The month ties out." in done(estate, "tie-out", "2026-03")
    # Of the depreciation a holds a sixth and b a twelfth; of lab's energy, twice that. Only b has external spend.
    assert corrections(settle(estate)) == near({"a": -0.5 + 2, "b": -0.25 + 1 + 2, "__idle__": -2.25 + 3})
    assert estate.sql("select distinct cause from corrections") == [("adjustments",)]
    outcome = estate.cli("tie-out", "2026-04", "--draft")
    assert (outcome.code, "only 1 of 30 days" in outcome.err) == (2, True)

    # The tariff that the true-up made up for is mended as well, and someone mistypes a team.
    estate.hardware["sites"]["lab"]["energy_price_kwh"] = 1.25
    with (estate.root / "pricing/adjustments.csv").open("a") as file:
        file.write(f"{MARCH},7,tpyo\n")
    estate.write()
    review = [" ".join(line.split()) for line in done(estate, "close", "2026-04", "--dry-run").splitlines()]
    assert {"2026-04 2026-03 Energy correction +6.00", "warning adjustment_team_unknown tpyo 1"} <= set(review)
    assert not any("does not tie out" in line for line in review)
