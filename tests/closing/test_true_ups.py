"""A true-up follows its cost, and one amount is the same in the tie-out, the review, the journal and the pages."""

import csv
import json
from decimal import Decimal

import pytest

from finops.closing.kept_files import kept_price_book, kept_settings
from finops.common.errors import ConfigError
from finops.config.price_book import read_price_book
from finops.config.workspace import Workspace
from tests.support.estate import DAY, near
from tests.support.month_end import APRIL, MARCH, corrections, done, freeze, month_end, settle

HEADER = "date,amount,pool,part,site\n"


def lines(text):
    return {" ".join(line.split()) for line in text.splitlines()}


def adjusted_in_april(estate):
    return dict(estate.sql(f"select team, sum(cost) from ledger where kind = 'Manual' and day = '{APRIL}' group by 1"))


def credits(estate, month="2026-03"):
    with (estate.root / "focus_exports" / month / "journal.csv").open(newline="") as file:
        return {row["description"].rpartition(",")[0]: (row["debit"], row["credit"]) for row in csv.DictReader(file)}


@pytest.mark.on_demand
def test_a_true_up_falls_on_all_who_bear_the_cost_of_its_site(estate):
    estate.hardware["sites"]["far"] = {"pue": 1, "energy_price_kwh": 0}
    estate.nodes.append("c1,n2,box,far,2026-01-01,,,")
    estate.pod("train", gpus=2, team="a")
    estate.pod("stray", gpus=1)
    estate.pod("other", gpus=4, team="b", node="n2")
    estate.put("pricing/adjustments.csv", f"{HEADER}{DAY},72,as_charged,depreciation,lab\n{DAY},5,as_charged,energy\n")
    # Half of lab's 48, 24 and 72. There is no energy to follow.
    assert estate.run().teams("adjustment_cost") == near({"a": 24, "__unowned__": 12 + 5, "__idle__": 36})
    assert estate.findings("cost_not_spread") == {"as_charged": 5}


@pytest.mark.parametrize("price", [None, 6000, 10**6])
@pytest.mark.on_demand
def test_a_true_up_follows_cost_that_was_passed_on(estate, price):
    estate.settings["policy"] = {
        "idle": {"owner": "it"},
        "shared": [{"name": "services", "pods": {"namespace": "tools"}, "split": {"a": 1, "b": 3}}],
    }
    estate.serve(price_per_1m_weighted_tokens=price)
    estate.request(team="search")
    estate.pod("tools", gpus=1, team="ops")
    estate.put("pricing/adjustments.csv", f"{HEADER}{DAY},144,as_charged,depreciation\n")
    # At 6,000 a million, 1,000 tokens pay for 6 of the model's 24.
    serving = {"search": 6, "platform": 18} if price == 6000 else {"search": 24}
    assert estate.run().teams("adjustment_cost") == near({"a": 6, "b": 18, "it": 96} | serving)


@pytest.mark.on_demand
def test_an_alias_that_leads_to_another_cost_centre_is_a_finding(estate):
    centres = {"old": {"cost_centre": "CC-1"}, "new": {"cost_centre": "CC-2"}, "twin": {"cost_centre": "CC-2"}}
    estate.settings["teams"] = {"aliases": {"old": "new", "twin": "new"}, "directory": centres}
    estate.heartbeat()
    estate.put("pricing/adjustments.csv", f"date,amount,team\n{DAY},5,Old\n{DAY},7,twin\n{DAY},9,new\n")
    assert estate.run().findings("adjustment_team_aliased") == {"old": 5}
    assert "the cost centre CC-2" in estate.one("select message from findings where code = 'adjustment_team_aliased'")


@pytest.mark.parametrize(
    ("row", "message"), [("all,2026-04", "is later than the row's date"), ("as_charged,2026-02", "Date it in 2026-02")]
)
@pytest.mark.on_demand
def test_a_month_that_an_adjustment_cannot_be_for(estate, row, message):
    estate.put("pricing/adjustments.csv", f"date,amount,part,pool,For month\n{DAY},5,energy,{row}\n")
    estate.heartbeat()
    with pytest.raises(ConfigError, match=f"column for_month: .*{message}"):
        estate.run()


def test_the_journal_credits_the_actual_that_was_trued_up(tmp_path):
    estate = month_end(tmp_path, "settled")
    # 144.006 + 24.007 + 5 is 173.01, so only one of the two can be rounded up.
    estate.hardware["classes"]["box"].update(capex={"all": 525621.9}, power_kw=24.007 / 24)
    estate.settings["teams"]["aliases"] = {"old": "a"}
    estate.pod("stray", gpus=1, day=MARCH)
    estate.pod("stray", gpus=1, day=APRIL)
    own = estate.put("pricing/adjustments.csv", f"Reason;Part;Pool;Team;Cost;Day\nLicence;;;a;1,50;{MARCH}\n")
    estate.put("pricing/actuals.csv", "month,part,amount\n2026-03,depreciation,19000\n")
    done(estate.run(MARCH, APRIL), "tie-out", "2026-03", "--draft")
    header, row = (estate.root / "pricing/adjustments.draft.csv").read_text().splitlines()
    assert (header, row) == (
        "Reason;Part;Pool;Team;Cost;Day",
        f"True-up of March 2026: Depreciation;depreciation;as_charged;;18856,00;{MARCH}",
    )
    own.write_text(f"{own.read_text()}{row}\n")
    review = lines(done(estate, "close", "2026-03"))
    assert {"Depreciation 144.00 18,856.00 0.00 19,000.00", "Depreciation 144.00 18,856.00 19,000.00 0.00"} <= review
    assert credits(estate)["Depreciation recovered"] == ("0.00", "19000.00")
    assert credits(estate)["Energy recovered"] == ("0.00", "24.01")
    assert ">144.00<" in (estate.root / "focus_exports/2026-03/index.html").read_text()

    # March's stray pod gets a team, a bill for March is booked in April, and one is dated in March under an alias.
    estate.settings["teams"]["rules"] = [{"team": "b", "namespace": "stray", "until": APRIL}]
    estate.put("pricing/actuals.csv", "month,part,amount\n2026-03,energy,30\n")
    own.write_text(f"{own.read_text()}date;amount;team;part;for_month\n{APRIL};5,99;b;energy;2026-03\n{MARCH};2;old\n")
    estate.write()
    done(estate, "restate", "2026-03")
    review = lines(done(estate, "close", "2026-04"))
    assert {
        "Unowned: use with no known team 28.00 15.5",
        "2026-04 2026-03 Energy adjustment +5.99",
        "2026-04 2026-03 Other costs correction +2.00",
        "warning adjustment_team_aliased old (2026-03) 1 2.00",
    } <= review
    assert any(line.startswith("Adjustments and corrections to “No known team” -3,170.67") for line in review)
    assert credits(estate, "2026-04")["Energy recovered for March 2026"] == ("0.00", "5.99")
    assert estate.sql("select month, for_month, cost from recovered_cost where for_month is not null") == [
        (APRIL, "2026-03-01", 5.99)
    ]
    assert estate.one("select description from ledger where kind = 'Manual' and cost = 5.99").endswith(
        "(for March 2026)"
    )
    assert "The month ties out." in done(estate, "tie-out", "2026-03")


@pytest.mark.parametrize(
    ("rows", "actuals", "adjusted"),
    [
        pytest.param(["6,as_charged,energy,,True-up"], ["30"], 6, id="still needed"),
        pytest.param(["4,as_charged,energy,,True-up"], ["30"], 4, id="accepted in part"),
        pytest.param(["6,as_charged,energy,,True-up"], ["30.01"], 6, id="a spare cent"),
        pytest.param(["6,as_charged,energy,lab,True-up"], ["26,lab"], 2, id="mended in part"),
        pytest.param(["6,as_charged,energy,lab,True-up"], ["21"], -3, id="mended past the actual"),
        pytest.param(["6,as_charged,energy,,Bill"], ["21"], 0, id="not called a true-up"),
        pytest.param(["-6,all,energy,,True up"], ["48 USD"], 0, id="a credit for another pool"),
        pytest.param(["6,as_charged,energy,,A", "-6,as_charged,energy,,B"], ["30"], 0, id="reversed by hand"),
        pytest.param(["-6,all,energy,,Rebate"], ["24"], -6, id="no true-up"),
        pytest.param(["6,as_charged,energy,,True-up"], [], 6, id="no actual"),
    ],
)
def test_a_true_up_goes_no_further_than_the_actual(march_priced, rows, actuals, adjusted):
    """The price book gives 24 for energy."""
    estate = march_priced
    estate.put("pricing/adjustments.csv", f"\n{MARCH},".join(["date,amount,pool,part,site,description", *rows]))
    estate.put("pricing/actuals.csv", "\n2026-03,energy,".join(["month,part,amount,site", *actuals]))
    # a holds twice as much as b, and half of the node is idle.
    shares = {"a": 2 / 3, "b": 1 / 3} if ",all," in rows[0] else {"a": 1 / 3, "b": 1 / 6, "__idle__": 1 / 2}
    expected = {team: adjusted * share for team, share in shares.items() if adjusted}
    assert estate.run(MARCH, offline=True, depth="on_demand").teams("adjustment_cost") == near(expected)
    assert estate.one("select sum(cost) from recovered_cost where part = 'energy'") == near(24 + adjusted)
    assert (estate.sql("from money_violation"), estate.findings("true_up_counted_twice")) == ([], {})
    estate.release()


@pytest.mark.on_demand
def test_a_true_up_waits_for_the_days_that_have_not_been_run(estate):
    estate.pod("train", gpus=2, team="a")
    estate.put("pricing/adjustments.csv", f"{HEADER}{DAY},-72,as_charged,depreciation\n")
    estate.put("pricing/actuals.csv", f"month,part,amount\n2026-03,depreciation,{31 * 144 - 72}\n")
    assert estate.run().teams("adjustment_cost") == near({"a": -24, "__idle__": -48})


def test_a_difference_that_is_trued_up_and_then_mended_is_charged_once(priced):
    estate = priced
    actuals = estate.put("pricing/actuals.csv", "month,part,amount\n2026-03,external,8\n")
    done(estate, "tie-out", "2026-03", "--draft")
    own = (estate.root / "pricing/adjustments.draft.csv").rename(estate.root / "pricing/adjustments.csv")
    freeze(estate)
    # b bore the true-up of 3. A late log shows that a made those calls. The close has kept the actual.
    actuals.unlink()
    estate.request(day=MARCH, team="a", model_id="ext", spend=6)
    assert corrections(estate.run(MARCH)) == near({"a": 3, "b": -3})
    assert estate.sql("select distinct cause from corrections") == [("late data",)]

    # Energy is trued up in April, and then March's tariff is mended too. Nothing says what the real amount was.
    own.write_text(
        f"{own.read_text()}date,amount,team,part,for_month,description\n{APRIL},6,b,energy,2026-03,True-up\n"
    )
    assert settle(estate).findings("closed_month_has_errors") == {}
    estate.hardware["sites"]["lab"]["energy_price_kwh"] = [
        {"from": "2026-01-01", "value": 1.25},
        {"from": APRIL, "value": 1},
    ]
    for entered in ("", "2026-03,energy,30\n"):
        actuals.write_text(f"month,part,amount\n{entered}")
        message = settle(estate).one("select message from findings where code = 'closed_month_has_errors'")
        assert "true_up_counted_twice (energy)" in message
        assert adjusted_in_april(estate) == near({"b": 0, "__unobserved__": 6})
    assert "has error findings" in estate.cli("close", "2026-04", "--accept-findings").err
    done(estate, "tie-out", "2026-03", "--draft")
    own.write_text(own.read_text() + (estate.root / "pricing/adjustments.draft.csv").read_text())
    assert corrections(settle(estate)) == near({"a": 3, "b": -3, "__idle__": 0})
    assert adjusted_in_april(estate) == {"b": 6}
    assert estate.findings("closed_month_has_errors") == {}


@pytest.mark.parametrize(
    ("currency", "actual", "drafted", "debit"), [("JPY", "200", "56", "75"), ("KWD", "200.1250", "55.8250", "74.708")]
)
def test_a_journal_is_in_its_currency_s_minor_unit(march_priced, currency, actual, drafted, debit):
    estate = march_priced
    estate.settings |= {"currency": currency, "until": APRIL}
    estate.hardware["classes"]["box"]["capex"] = {"all": 526695}  # 144.3 a day
    estate.put("pricing/actuals.csv", f"month,part,amount\n2026-03,depreciation,{actual}\n")
    tie_out = json.loads(done(estate.run(MARCH, offline=True), "tie-out", "2026-03", "--draft", "--json"))
    assert tie_out["parts"][0]["difference"] == float(drafted)
    (estate.root / "pricing/adjustments.draft.csv").rename(estate.root / "pricing/adjustments.csv")
    done(estate, "close", "2026-03")
    assert credits(estate)["Depreciation recovered"][1] == actual.replace(".1250", ".125")
    assert credits(estate)["GPU cluster cost (a)"][0] == debit
    assert f'data-figure="total">{debit}<' in (estate.root / "focus_exports/2026-03/teams/a/showback.html").read_text()


def test_an_actual_for_the_rest_of_a_part_is_trued_up_at_the_other_sites(march_priced):
    estate = march_priced
    estate.hardware["sites"] |= {"far": {"pue": 1, "energy_price_kwh": 2}, "near": {"pue": 1, "energy_price_kwh": 1}}
    estate.nodes += ["c1,n2,box,far,2026-01-01,,,", "c1,n3,box,near,2026-01-01,,,"]
    estate.put("pricing/actuals.csv", "month,part,amount,site\n2026-03,energy,24,lab\n2026-03,energy,81\n")
    own = estate.put("pricing/adjustments.csv", "date,amount,team\n")
    assert "append them with their header row" in done(estate.run(MARCH, offline=True), "tie-out", "2026-03", "--draft")
    own.write_text(own.read_text() + (estate.root / "pricing/adjustments.draft.csv").read_text())
    drafted = Workspace.open(estate.root).price_book.adjustments
    assert [(one.origin, one.amount) for one in drafted] == [("far", 6), ("near", 3)]


def test_a_close_keeps_what_is_read_and_no_address_or_key(estate, tmp_path):
    key = "hf_" + "Ab" * 17
    estate.settings |= {"currency": "CAD", "spreadsheets": {"decimal_mark": ","}}
    estate.cluster["opencost"] = {"url": f"http://127.0.0.1:9003/{key}"}
    estate.hardware["classes"]["box"]["capex"] = {"all": "$1000"}
    # Beside a rate for USD, the sign would be ambiguous.
    estate.hardware["exchange_rates"] = {"GBP": 2}
    estate.write()
    hardware = estate.root / "pricing/hardware.yaml"
    hardware.write_text(f"# From ann@example.com\n{hardware.read_text()}")
    for name, text in {
        "nodes": "cluster;node;class;site;in_service;capex;Ccy;owner\n"
        "c1;N1;box;lab;25/06/25;1.234,125;GBP;ann@example.com",
        "adjustments": f"# {key}\nday;amount;team;reason\n{DAY};$1,125;a;Ask ann@example.com for {key}",
        "actuals": "By ann@example.com\nmonth,part,actual,notes\nMar-26,energy,5,ann@example.com",
    }.items():
        estate.put(f"pricing/{name}.csv", text)
    workspace = Workspace.open(estate.root)
    kept = kept_price_book(workspace)
    everything = "".join(kept.values()) + kept_settings(estate.root / "finops.yaml")
    assert ("ann@" in everything, key in everything) == (False, False)
    for name, text in kept.items():
        (tmp_path / name).write_text(text)
    frozen, live = read_price_book(tmp_path, workspace.settings, is_frozen=True), workspace.price_book
    assert (frozen.hardware, frozen.placements) == (live.hardware, live.placements)
    [one] = frozen.adjustments
    assert (one.amount, one.currency, one.description) == (Decimal("1.125"), "CAD", "Ask [address] for [key]")


def test_a_true_up_without_an_actual_stops_the_close_once_its_cause_is_mended(march_priced):
    estate = march_priced
    estate.put("pricing/adjustments.csv", f"{HEADER}{MARCH},6,as_charged,energy\n")
    assert settle(estate).findings("true_up_counted_twice") == {}
    estate.hardware["sites"]["lab"]["energy_price_kwh"] = 1.125
    assert settle(estate).findings("true_up_counted_twice") == near({"energy": 3})
    # a, b and __idle__ bore 2, 1 and 3. The mended tariff charges them half of that again.
    assert estate.teams("adjustment_cost") == near({"a": 1, "b": 0.5, "__idle__": 1.5, "__unobserved__": 3})
    refused = estate.cli("close", "2026-03", "--accept-findings")
    assert (refused.code, "does not pass true_up_counted_twice" in refused.err) == (1, True)
    # A true-up that is worked out anew rests on the mended cost.
    estate.put("pricing/adjustments.csv", f"{HEADER}{MARCH},3,as_charged,energy\n")
    assert settle(estate).findings("true_up_counted_twice") == {}


@pytest.mark.parametrize("is_closed", [False, True])
def test_true_ups_in_two_months_are_held_aside_as_far_as_the_cost_has_moved(priced, is_closed):
    estate = priced
    rows = f"{MARCH},-6,a,energy,,True-up\n{MARCH},7,a,energy,,Cooling\n{APRIL},-2,b,energy,2026-03,True-up\n"
    estate.put("pricing/adjustments.csv", f"date,amount,team,part,for_month,description\n{rows}")
    settle(estate)
    if is_closed:
        freeze(estate)
    # March's energy falls from 24 to 18, which is three quarters of the two true-ups.
    tariffs = {"2026-01-01": 0.75, APRIL: 1}
    estate.hardware["sites"]["lab"]["energy_price_kwh"] = [{"from": day, "value": one} for day, one in tariffs.items()]
    total = dict(settle(estate).sql("select team, sum(cost) from ledger group by 1"))
    expected = {"a": 2 * 56 - 2 + 7 - 1.5, "b": 2 * 33 - 1 - 0.5, "__idle__": 2 * 84 - 3, "__unobserved__": -6}
    assert total == near(expected)
