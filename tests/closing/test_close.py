"""Closing a month, its journal, and proving that it has not changed."""

import hashlib
import json
import shutil

import duckdb
import pytest

from tests.support.estate import moment, near
from tests.support.month_end import APRIL, MARCH, corrections, done, frozen, journal, march_closed, month_end, price


@pytest.fixture
def original(built_once):
    return built_once(march_closed)


def test_the_review_comes_first(original):
    lines = [" ".join(line.split()) for line in original.output.splitlines()]
    assert "March 2026: 1 of 1 days have been run" in lines
    assert "opencost/c1 0 100.0" in lines
    assert "Estimated: external spend, and tokens that the logs do not prove 5.00 2.9" in lines
    assert any("gpu_unmeasured c1/n1 1 84.00" in line for line in lines)
    assert {"Depreciation 144.00 0.00 0.00 144.00", "Energy 24.00 0.00 0.00 24.00", "Difference 0.00"} <= set(lines)
    assert "March 2026 is closed at 173.00 EUR." in lines


def test_the_month_is_final_and_the_next_is_not(original):
    assert original.sql("select status from periods order by month") == [("closed",), ("open",)]
    exports = original.root / "focus_exports"
    assert not any("provisional" in page.read_text().lower() for page in (exports / "2026-03").rglob("*.html"))
    assert "provisional" in (exports / "2026-04/teams/a/showback.html").read_text()
    assert not (exports / "2026-04/journal.csv").exists()


def test_the_journal_debits_teams_and_credits_each_part(original):
    assert journal(original) == {
        ("gpu-chargeback", "CC-1"): 56,
        ("gpu-chargeback", "b"): 33,
        ("gpu-chargeback", "gpu-cluster"): 84,
        ("recovery-depreciation", "gpu-cluster"): -144,
        ("recovery-energy", "gpu-cluster"): -24,
        ("recovery-external-apis", "gpu-cluster"): -5,
    }


def test_the_journal_follows_its_settings_and_adds_up_in_cents(estate):
    estate.settings |= {"start": MARCH, "teams": {"directory": {"platform": {"cost_centre": "CC-9"}}}}
    estate.settings["journal"] = {
        "cost_centre": "IT",
        "accounts": {"charge": "0620", "depreciation": "7590"},
        "borne_by": {"idle": "Platform", "unowned": "CC-0"},
    }
    estate.hardware["classes"]["box"].update(capex={"all": 100 * 3650}, split={"gpu": 1, "cpu": 0, "ram": 0}, gpus=6)
    for name, team in {"one": "=1+1", "two": "b", "three": "c", "four": None}.items():
        estate.pod(name, gpus=1, team=team, day=MARCH)
    done(price(estate, MARCH), "close", "2026-03")
    posted = journal(estate)
    assert posted.pop(("7590", "IT")) == -100
    # Four sixths and a third of 100: the two spare cents must land where the statements have them.
    assert posted == near(
        {("0620", name): 100 / 6 for name in ("'=1+1", "b", "c", "CC-0")} | {("0620", "CC-9"): 100 / 3}, 0.01
    )
    for team in ("b", "c"):
        page = (estate.root / f"focus_exports/2026-03/teams/{team}/showback.html").read_text()
        assert f'<b data-figure="total">{posted["0620", team]:.2f}</b>' in page


def test_the_manifest_lists_every_file_and_what_made_them(original):
    record, exports = original.root / "data/closed/2026-03", original.root / "focus_exports/2026-03"
    manifest = json.loads((exports / "manifest.json").read_text())
    for folder, key in {record: "record_sha256", exports: "exports_sha256"}.items():
        files = [path for path in folder.rglob("*") if path.is_file() and path.name != "manifest.json"]
        assert manifest[key] == {
            str(one.relative_to(folder)): hashlib.sha256(one.read_bytes()).hexdigest() for one in files
        }
    assert (record / "pricing/hardware.yaml").read_text() == (original.root / "pricing/hardware.yaml").read_text()
    assert manifest["finops_version"] in original.cli("--version").out
    assert hashlib.sha256((exports / "manifest.json").read_bytes()).hexdigest() in done(original, "verify")
    kept = (record / "finops.yaml").read_text()
    assert ("CC-1" in kept, "s3cret" in kept, "example.com" in kept) == (True, False, False)


def test_closing_twice_and_running_again_change_nothing(closed):
    before, tables = frozen(closed), closed.tables()
    assert "stays as it is" in done(closed, "close", "2026-03")
    assert closed.run(MARCH, APRIL).tables() == tables
    assert frozen(closed) == before


def append(path):
    path.write_bytes(path.read_bytes() + b" ")


@pytest.mark.parametrize(
    ("name", "harm", "is_restorable"),
    [
        (
            "focus_exports/2026-03/journal.csv",
            lambda path: path.write_bytes(path.read_bytes().replace(b"56", b"65")),
            True,
        ),
        ("focus_exports/2026-03/teams/a/showback.html", lambda path: path.unlink(), True),
        ("focus_exports/2026-03/manifest.json", append, True),
        ("focus_exports/2026-03/extra.csv", lambda path: path.touch(), True),
        ("data/closed/2026-03/tables/team_cost.parquet", append, False),
        ("data/closed/2026-03/finops.yaml", append, False),
        ("data/closed/2026-03/manifest.json", lambda path: path.write_text("{"), False),
        ("data/closed/2026-03", shutil.rmtree, False),
    ],
)
def test_a_changed_file_is_reported_and_never_rebuilt_unasked(closed, name, harm, is_restorable):
    whole = frozen(closed)
    harm(closed.root / name)
    harmed = frozen(closed)
    for outcome in (closed.cli("verify"), closed.cli_run("--offline", first=APRIL)):
        assert (outcome.code, str(closed.root / name) in outcome.err) == (1, True)
    assert frozen(closed) == harmed
    assert (closed.cli("verify", "--restore").code == 0, frozen(closed) == whole) == (is_restorable, is_restorable)


def test_verify_sees_an_edited_warehouse_and_a_run_mends_it(closed):
    with duckdb.connect(closed.root / "data/finops.duckdb") as analyst:
        analyst.execute("update team_cost set total_cost = 1 where team = 'a'")
    outcome = closed.cli("verify")
    assert (outcome.code, "2026-03 in team_cost" in outcome.err) == (1, True)
    assert closed.run(APRIL).teams(where="month(day) = 3")["a"] == near(56)
    done(closed, "verify")


def test_what_a_close_rules_out_afterwards(closed):
    closed.settings["start"] = "2026-02-01"
    outcome = closed.cli_run(first="2026-02-28")
    assert (outcome.code, "before 2026-03, which is closed" in outcome.err) == (2, True)
    closed.settings["currency"] = "CHF"
    assert "was closed in EUR" in closed.cli_run(first=APRIL).err


def test_refusals_say_what_is_missing_and_change_nothing(tmp_path, clock):
    clock(moment(23, "2026-05-31"))
    estate = month_end(tmp_path)
    estate.settings["start"] = "2026-03-29"
    estate.request(day=MARCH, model_id="mystery")
    before = estate.run(MARCH, APRIL).published()
    for arguments, code, message in [
        (["2026-05"], 2, "is not over"),
        (["2026-04"], 2, "follows 2026-03, which is still open"),
        (["2026-02"], 2, "begin with 2026-03"),
        (["March"], 2, "Write it as 2026-03"),
        (["2026-03", "--accept-findings"], 1, "2026-03-29 to 2026-03-30"),
        (["2026-03", "--allow-gaps"], 1, "unmapped_model"),
        (["2026-03", "--allow-gaps", "--accept-findings", "--dry-run"], 0, ""),
    ]:
        outcome = estate.cli("close", *arguments)
        assert (outcome.code, message in outcome.err) == (code, True), arguments
    assert estate.run(MARCH).published() == before
    assert not list(estate.root.glob("data/closed/*"))

    done(estate, "close", "2026-03", "--allow-gaps", "--accept-findings")
    assert estate.teams()["__unobserved__"] == near(2 * 168)
    # A day that turns up after all moves from __unobserved__ to those who held it.
    estate.pod("train", gpus=2, team="a", day="2026-03-30")
    assert corrections(estate.run("2026-03-30", depth="settled")) == near(
        {"a": 56, "__idle__": 112, "__unobserved__": -168}
    )


@pytest.mark.on_demand
def test_the_depreciation_schedule(estate):
    estate.hardware["classes"]["box"].update(capex={"all": 4000}, residual_value=350, depreciation_years=1)
    estate.nodes = ["c1,n1,box,lab,2026-03-01,,,", "c1,old,box,lab,2025-03-31,,,", "c1,new,box,lab,2026-03-31,,,"]
    estate.settings["policy"] = {"rate": "class"}
    days = "2026-03-28", "2026-03-30", MARCH, APRIL
    estate.heartbeat(*days)
    columns = "month(month), node, days, opening_value, charge, other_change, closing_value"
    assert estate.run(*days).sql(f"select {columns} from depreciation_schedule order by 1, 2") == [
        pytest.approx(row)
        for row in [
            (3, "n1", 3, 3730, 30, -10, 3690),  # 29 March was not run
            (3, "new", 1, 4000, 10, 0, 3990),
            (3, "old", 3, 380, 20, -10, 350),
            (4, "n1", 1, 3690, 10, 0, 3680),
            (4, "new", 1, 3990, 10, 0, 3980),
            (4, "old", 1, 350, 0, 0, 350),
        ]
    ]
