"""A result is built again exactly when something that it is made from has changed."""

import os
import shutil
import subprocess
import sys
import threading
from datetime import date
from pathlib import Path

import pytest

from finops.closing.periods import Periods
from finops.common.errors import FinopsError
from finops.common.run_options import RunOptions
from finops.config.workspace import Workspace
from finops.engine.catalog import STAGES
from finops.pipeline import runner
from finops.stages import build_days, code
from finops.stages.build import Recipe
from finops.stages.ingest import ingest
from finops.store import data_folder
from finops.store.inputs import Partition
from tests.conftest import ROOT
from tests.support.estate import DAY, NEXT_DAY, Estate, near
from tests.support.month_end import APRIL, MARCH, corrections, frozen, journal

ON = date.fromisoformat(DAY)


def before_each_build(monkeypatch, call):
    """`call` gets the name of what is about to be built, and the rows that it is given."""
    load_one, load_days = Recipe.loaded, build_days.loaded

    def loading_days(data, days):
        rows = next(iter(days.values()))
        call("facts" if "run_day" in rows else "usage", rows)
        return load_days(data, days)

    monkeypatch.setattr(Recipe, "loaded", lambda recipe, data: call(recipe.name, recipe.rows) or load_one(recipe, data))
    monkeypatch.setattr(build_days, "loaded", loading_days)


@pytest.fixture
def rebuilt(monkeypatch):
    """The name and the rows of all that is built from here on."""
    recipes = []
    before_each_build(monkeypatch, lambda *recipe: recipes.append(recipe))
    return recipes


def names(recipes):
    found = sorted(name for name, _ in recipes)
    recipes.clear()
    return found


def test_only_what_a_change_reaches_is_built_again(ran, rebuilt, monkeypatch):
    ran.run(offline=True)
    assert names(rebuilt) == ["exports", "warehouse"], "a copy's files have new times"
    ran.run(replace_inputs=True)
    assert names(rebuilt) == [], "the same was fetched again"
    monkeypatch.setattr(Partition, "check", lambda _: pytest.fail("an input was read"))
    ran.settings["schedule"] = {"cron": "0 5 * * *"}
    ran.run(offline=True)
    assert names(rebuilt) == ["exports"]
    ran.hardware["classes"]["box"]["depreciation_years"] = 20
    ran.run(offline=True)
    assert names(rebuilt) == ["exports", "facts", "ledger", "warehouse"]


def test_another_version_of_the_code_builds_everything_again(ran, rebuilt, edit_sql):
    edit_sql("team_summary", "group by team", "group by team order by team")
    ran.run(offline=True)
    assert names(rebuilt) == ["exports", "facts", "ledger", "usage", "warehouse"]


@pytest.mark.parametrize(
    "name",
    ["sql/macros.sql", "finops/stages/usage.py", "finops/schema/tables.yaml", "finops/showback/templates/page.html"],
)
def test_the_digest_of_the_code_covers_every_kind_of_file(monkeypatch, name):
    assert code._digest() == code.code_digest()
    read = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b" " * (path == ROOT / name))
    assert code._digest() != code.code_digest()


def test_each_stage_is_given_the_rows_that_it_declares_and_no_others(estate, rebuilt):
    estate.heartbeat()
    estate.run(depth="settled")
    given = {name: set(rows) for name, rows in rebuilt}
    declared = {stage: {name for names in STAGES[stage].inputs.values() for name in names} for stage in given}
    assert given["usage"] == declared["usage"] - {"shared_report"}
    assert given["facts"] == declared["facts"] - {"stored_bill"}
    of_other_months = "prior_", "year_", "closed_", "revised_", "filled_"
    assert [name for name in declared["ledger"] ^ given["ledger"] if not name.startswith(of_other_months)] == []


def edited_package(folder, edits):
    """Returns a function that runs the command from a copy of the package, in which some text is replaced."""
    for name in ("finops", "pipelines", "sql"):
        shutil.copytree(ROOT / name, folder / name)
    for name, old, new in edits:
        text = (folder / name).read_text() if old else ""
        assert old in text
        (folder / name).write_text(text.replace(old, new, 1))

    def command(estate, *arguments):
        words = [sys.executable, "-m", "finops", *arguments, "--workspace", estate.root]
        ran = subprocess.run(words, cwd=folder, env=os.environ, capture_output=True, text=True)
        assert (ran.returncode, ran.stderr) == (0, ""), ran.stderr
        return ran.stdout

    return command


def test_a_change_in_the_code_that_makes_the_inputs_reaches_days_that_are_not_run(estate, tmp_path):
    estate.heartbeat(DAY, APRIL)
    estate.run(DAY, APRIL, depth="settled").release()
    edit = "finops/stages/inputs/price_inputs.py", '"amount": amount.value', '"amount": 2 * amount.value'
    edited_package(tmp_path / "edited", [edit])(estate, "run", "--offline", "--from", APRIL, "--to", APRIL)
    assert dict(estate.sql("select day, total_cost from team_cost")) == {DAY: 288, APRIL: 288}


NEXT_RELEASE = [
    ("finops/schema/tables.yaml", "columns: [cost_centre, ", "columns: [cost_centre, site, "),
    ("sql/4_ledger/tables/team_cost.sql", "    sums.*,", "    sums.*, 'hq' as site,"),
    ("sql/4_ledger/tables/rollup_cost.sql", "exclude (day,", "exclude (site, day,"),
    ("sql/5_views/cost/team_summary.sql", "exclude (day,", "exclude (site, day,"),
    ("finops/schema/tables.yaml", "  ledger:", "  extra: {description: New., key: [month], columns: []}\n  ledger:"),
    ("sql/4_ledger/tables/extra.sql", "", "select month from run_month"),
    # A new kind of charge, as CONTRIBUTING.md describes it: 5 a day pass from __idle__ to the team b.
    ("finops/schema/charges.yaml", "columns:\n", "columns:\n  fee_cost: {title: Fee, group: Fee, description: Fee.}\n"),
    ("finops/schema/charges.yaml", "debit_accounts:\n", "debit_accounts:\n  fees: {label: Fees, default: '777'}\n"),
    (
        "finops/schema/charges.yaml",
        "kinds:\n",
        "kinds:\n  Fee: {cost_column: fee_cost, account: fees, section: spread, nets_with: fees, label: Standing fee,"
        " focus_description: Standing fee, focus_resource: fee}\n",
    ),
    (
        "sql/4_ledger/entries/ledger.sql",
        "    from corrections\n",
        "    from corrections union all by name select day, 'Fee' as kind, unnest(['b', '__idle__']) as team,"
        f" unnest([5, -5]) as cost from day_policy where day >= '{APRIL}'\n",
    ),
]


def test_a_release_can_add_a_column_a_table_and_a_kind_of_charge_after_a_close(tmp_path):
    shutil.unpack_archive(ROOT / "tests/releases/0.1.0.tar.xz", tmp_path / "old", filter="data")
    estate, command = Estate.existing(tmp_path / "old"), edited_package(tmp_path / "next", NEXT_RELEASE)
    march = frozen(estate)
    assert "56.00" in command(estate, "report", "teams", "--month", "2026-03")
    hardware = estate.root / "pricing/hardware.yaml"
    hardware.write_text(hardware.read_text().replace("energy_price_kwh: 1", "energy_price_kwh: 2.5"))
    command(estate, "close", "2026-04", "--allow-gaps")
    command(estate, "verify")
    assert frozen(estate) == march
    assert corrections(estate) == near({"a": 12, "b": 6 + 15, "__idle__": 18})
    assert estate.sql("select distinct cause from corrections") == [("late data, price book",)]
    assert estate.sql("select day, site, fee_cost from team_cost where team = 'b' order by 1") == [
        (MARCH, None, 0),
        (APRIL, "hq", 5),
    ]
    assert estate.sql("from extra") == [(APRIL,)]
    assert estate.one("select ChargeDescription, BilledCost from focus where x_RowKind = 'Fee' and x_Team = 'b'") == (
        "Standing fee",
        5,
    )
    assert journal(estate, "2026-04")["777", "b"] == 5
    assert "Standing fee" in (estate.root / "focus_exports/2026-04/teams/b/showback.html").read_text()


def test_a_gap_that_is_filled_leaves_the_next_months_statements(estate):
    february = "2026-02-28"
    for day, hours in {february: (0, 12), DAY: (0, 24)}.items():
        estate.pod("job", gpus=1, team="a", day=day)
        estate.dcgm(0.5, pod="job", day=day, hours=hours, step=300)
    page = estate.run(february, DAY).root / "focus_exports/2026-03/teams/a/showback.html"
    assert "too low" in page.read_text()
    estate.dcgm(0.5, pod="job", day=february, hours=(12, 24), step=300)
    estate.run(february)
    assert "too low" not in page.read_text()


def test_a_run_that_waited_for_the_lock_publishes_under_the_newer_settings(ran, monkeypatch):
    is_waiting, lock = threading.Event(), data_folder.DataFolder.lock
    earlier = threading.Thread(target=runner.settle_and_publish, args=[ran.root])
    with data_folder.locked_workspace(ran.root):
        monkeypatch.setattr(data_folder.DataFolder, "lock", lambda data: is_waiting.set() or lock(data))
        earlier.start()
        assert is_waiting.wait(60)
        ran.settings["teams"] = {"aliases": {"a": "renamed"}}
        published = ran.run(offline=True).published()
    earlier.join()
    assert (ran.teams(), ran.published()) == ({"renamed": 24, "__idle__": 120}, published)


def test_losing_the_facts_loses_no_day_and_no_accepted_gap(ran):
    before = ran.run(NEXT_DAY, allow_gaps=True).tables()
    shutil.rmtree(ran.root / "data/facts")
    assert ran.run(DAY, offline=True).tables() == before
    assert ran.teams() == {"a": 24, "__idle__": 120, "__unobserved__": 144}


def test_losing_the_record_of_a_published_day_stops_the_run(ran):
    before = ran.published()
    shutil.rmtree(ran.root / "data/inputs/days")
    ran.heartbeat(NEXT_DAY)
    with pytest.raises(FinopsError, match=f"no record that they were run: {DAY}. Restore it"):
        ran.run(NEXT_DAY)
    assert ran.published() == before
    assert ran.run(offline=True).teams() == {"a": 24, "__idle__": 264}


@pytest.mark.parametrize("stage", ["usage", "facts"])
def test_what_another_run_replaces_in_the_midst_of_a_stage_is_read_again(ran, monkeypatch, stage):
    ran.pod("more", gpus=1, team="b")
    ran.write()
    workspace, meddled = Workspace.open(ran.root), []
    list(ingest(workspace, "opencost", [ON], RunOptions()))

    def meddle(name, rows):
        if name == stage and not meddled:
            meddled.append(name)
            ran.pod("most", gpus=2, team="c")
            ran.write()
            list(ingest(workspace, "opencost", [ON], RunOptions()))
            list(runner.Runner(Periods(workspace)).usage([ON]))

    before_each_build(monkeypatch, meddle)
    [(_, facts)] = runner.Runner(Periods(workspace)).facts([ON])
    assert (len(meddled), facts.rows("holding")) == (1, 3)
    # Nothing was kept under the key of the old inputs, so the stage's result is that of the new ones.
    again = runner.Runner(Periods(workspace))
    assert (dict(again.facts([ON]))[ON].content, again.built) == (facts.content, [])
