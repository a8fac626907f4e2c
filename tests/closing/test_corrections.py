"""What happens to closed months when later knowledge arrives."""

import json
import shutil

import openpyxl
import pyarrow.parquet as pq

from finops import schema
from finops.pipeline.previews import preview_close
from finops.store.data_folder import locked_workspace
from tests.support.estate import near
from tests.support.month_end import APRIL, MARCH, corrections, done, freeze, frozen, journal, month_end, price
from tests.support.pages import assert_pages_equal_tables, figures, soup


def march_tariff(estate, per_kwh):
    estate.hardware["sites"]["lab"]["energy_price_kwh"] = [
        {"from": "2026-01-01", "value": per_kwh},
        {"from": APRIL, "value": 1},
    ]


def test_a_late_log_is_booked_once_and_everywhere(closed):
    before = frozen(closed)
    closed.request(day=MARCH, team="b", model_id="ext", spend=30)
    closed.run(MARCH, depth="settled").run(MARCH, APRIL)
    assert frozen(closed) == before
    columns = "month, original_day, team, namespace, cause, amount"
    assert closed.sql(f"select {columns} from corrections") == [(APRIL, MARCH, "b", "__none__", "late data", 15)]
    for table in ("team_cost", "namespace_cost"):
        assert closed.sql(f"select day, team, correction_cost from {table} where correction_cost <> 0") == [
            (APRIL, "b", 15)
        ]
    assert closed.teams(where="month(day) = 3")["b"] == near(33)
    assert closed.sql(
        "select BillingPeriodStart::date, ChargePeriodStart::date, ChargeCategory, ChargeClass, x_Team, EffectiveCost "
        "from focus where x_RowKind = 'Correction'"
    ) == [(APRIL, MARCH, "Adjustment", "Correction", "b", 15)]
    page = (closed.root / "focus_exports/2026-04/teams/b/showback.html").read_text()
    assert "Correction to March 2026 <small>cause: late data" in page
    reason = "api: 1 more request (1,000 tokens) on 31 March"
    book = openpyxl.load_workbook(closed.root / "focus_exports/2026-04/teams/b/showback.xlsx")
    assert (reason in page, list(book["Corrections"].values)[1:]) == (True, [(reason, 15)])
    assert reason in done(closed, "explain", "--team", "b", "--month", "2026-04")
    # Both months cost 33 a day, so nothing has changed.
    shown = figures(soup(closed.root / "focus_exports/2026-04/teams/b/showback.html"))
    assert shown.items() >= {"total": 48, "corrections": 15, "earlier": 33, "change": 0, "change_share": 0}.items()
    for month, against in [("2026-04", "2026-03"), ("2026-03", "2026-04")]:
        said = done(closed, "explain", "--team", "b", "--month", month, "--against", against)
        assert "33.00, so 0.00" in said
        assert "leaves out corrections to closed months: +15.00 booked in April 2026." in said
    against = json.loads(done(closed, "explain", "--team", "b", "--against", "2026-03", "--json"))["against"]
    assert (against["change"], against["corrections"], against["without_corrections"]["change"]) == (15, 15, 0)
    assert assert_pages_equal_tables(closed) > 100
    # The warehouse replaces a month's rows by the first column of each key.
    for name, table in schema.tables().items():
        [path] = closed.root.glob(f"data/ledger/2026-04/*/{name}.parquet")
        assert {day.month for day in pq.read_table(path)[table.dated_by].to_pylist()} <= {4}, name
    # A one-off amount is no guide to the days to come: 29 more at 33.
    assert closed.one("select forecast from budget_status where team = 'b' and month(month) = 4") == near(48 + 29 * 33)


def test_tariffs_across_closed_months_and_undoing_them(closed):
    march = frozen(closed)
    march_tariff(closed, 2.5)  # 36 more, of which a GPU bears a sixth
    assert corrections(closed.run(MARCH, offline=True)) == near({"a": 12, "b": 6, "__idle__": 18})
    assert closed.sql("select distinct cause, namespace from corrections where team = 'a'") == [("price book", "train")]
    assert "energy" in done(closed, "explain", "--team", "a", "--month", "2026-03").lower()
    assert "2.5" not in done(closed, "explain", "--team", "a", "--month", "2026-03")
    done(closed, "close", "2026-04")
    assert journal(closed, "2026-04")["recovery-energy", "gpu-cluster"] == -60
    april = frozen(closed, "2026-04")
    assert closed.run(MARCH, depth="settled").one("select count(*) from periods") == 2

    march_tariff(closed, 2)
    assert corrections(closed.run(MARCH, offline=True), "2026-05") == near({"a": -4, "b": -2, "__idle__": -6})
    details = "select node_class, resource, quantity, amount from correction_details where team = 'a' order by month"
    assert closed.sql(details) == [("box", "gpu", 0, near(12)), ("box", "gpu", 0, near(-4))]
    assert closed.one("select status, days_run from periods where month(month) = 5") == ("open", 0)
    assert "-4.00" in done(closed, "report", "teams", "--month", "2026-05")
    march_tariff(closed, 2.5)
    assert corrections(closed.run(MARCH, offline=True), "2026-05") == {}
    assert not (closed.root / "focus_exports/2026-05").exists()

    march_tariff(closed, 1)
    closed.write()
    done(closed, "close", "2026-05")
    assert journal(closed, "2026-05") == {
        ("gpu-chargeback", "CC-1"): -12,
        ("gpu-chargeback", "b"): -6,
        ("gpu-chargeback", "gpu-cluster"): -18,
        ("recovery-energy", "gpu-cluster"): 36,
    }
    assert (frozen(closed), frozen(closed, "2026-04")) == (march, april)
    done(closed, "verify")


def test_a_reorganisation_reaches_a_closed_month_only_by_restating(closed):
    before = frozen(closed)
    closed.settings["teams"]["aliases"] = {"b": "a"}
    closed.nodes.append("c1,n2,box,lab,2026-03-31,2026-04-01,,")
    closed.request(day=MARCH, team="b", model_id="ext", spend=30)
    # The mended register and the late log are corrected under the rules of the close.
    assert corrections(closed.run(MARCH)) == near({"b": 15, "__idle__": 168})
    published = closed.published()
    # Neither moves money here. The rate could have moved the cost of pods, and the scope only a share of idle.
    closed.settings["policy"] = {"rate": "class", "idle_scope": "cluster"}
    closed.write()
    preview = [line.split() for line in done(closed, "restate", "2026-03", "--dry-run").splitlines()]
    assert ["a", "56.00", "+48.00", "104.00", "teams.aliases.b:", "added"] in preview
    assert ["b", "48.00", "-48.00", "0.00", "teams.aliases.b:", "added"] in preview
    named = [line[0] for line in preview if line and line[0].startswith("policy.")]
    assert named == ["policy.idle_scope:", *["policy.rate:"] * 3]
    del closed.settings["policy"]
    assert closed.run(MARCH).published() == published
    done(closed, "restate", "2026-03")
    restated = {"a": 48, "b": -33, "__idle__": 168}
    assert corrections(closed) == near(restated)
    assert closed.sql("select distinct cause from corrections") == [("late data, price book, restatement",)]
    closed.settings["teams"]["aliases"] = {"b": "z"}
    assert corrections(closed.run(MARCH, depth="settled")) == near(restated)
    assert frozen(closed) == before
    assert closed.cli("restate", "2026-04").code == 2


def test_lost_inputs_are_no_refund(closed):
    closed.depth = "settled"
    march_tariff(closed, 2.5)
    closed.run(MARCH)
    (closed.root / f"data/inputs/request/g1/{MARCH}.parquet").unlink()
    assert corrections(closed.run(APRIL)) == near({"a": 12, "b": 6, "__idle__": 18})
    assert list(closed.findings("closed_month_inputs_lost")) == ["2026-03"]
    assert "request/g1/2026-03-31" in closed.cli("restate", "2026-03").err
    assert closed.findings("adjustment_not_booked") == {}
    closed.put("pricing/adjustments.csv", f"date,amount,team\n{MARCH},5,a\n")
    assert list(closed.run(APRIL).findings("adjustment_not_booked")) == ["2026-03"]
    shutil.rmtree(closed.root / "data/revised")
    assert list(closed.run(APRIL).findings("adjustment_not_booked")) == ["2026-03"]
    assert closed.run(MARCH).findings("closed_month_inputs_lost") == closed.findings("adjustment_not_booked") == {}


def test_a_close_that_could_not_correct_a_month_keeps_its_cause_for_later(closed):
    stored = closed.root / f"data/inputs/request/g1/{MARCH}.parquet"
    lost = stored.rename(closed.root / "backup")
    march_tariff(closed, 2.5)
    closed.write()
    done(closed, "close", "2026-04", "--accept-findings")
    lost.rename(stored)
    closed.run(APRIL, offline=True, depth="settled")
    assert closed.sql("select cause, sum(amount) from corrections group by 1") == [("price book", near(36))]


def test_a_log_that_arrives_during_the_review_is_late_data(march_priced):
    estate = march_priced
    with locked_workspace(estate.root) as workspace, preview_close(workspace, "2026-03") as prepared:
        estate.request(day=MARCH, team="b", model_id="ext", spend=30)
        estate.run(MARCH, depth="on_demand")
        prepared.freeze()
    assert estate.run(MARCH, offline=True).sql("select cause, amount from corrections") == [("late data", 15)]


def test_late_cost_that_the_closed_rules_cannot_price_is_an_error(closed):
    closed.request(day=MARCH, team="b", model_id="new", spend=8)
    closed.settings["external_models"].append({"name": "new", "requests": {"model_id": "new"}})
    assert list(closed.run(MARCH, depth="settled").findings("closed_month_has_errors")) == ["2026-03"]
    done(closed, "restate", "2026-03")
    assert (corrections(closed), closed.findings("closed_month_has_errors")) == (near({"b": 4}), {})


def test_a_gateway_added_later_is_not_missing_from_a_closed_month(tmp_path):
    estate = month_end(tmp_path, "settled")
    estate.serve(MARCH, APRIL)
    estate.request(day=MARCH, team="a")
    freeze(price(estate, MARCH))
    estate.request(day=APRIL, gateway="g2")
    assert corrections(estate.run(APRIL)) == {}
