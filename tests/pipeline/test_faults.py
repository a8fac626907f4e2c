"""Kills, full disks, damaged files and outages: what is published stays whole, and the next run heals."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess
import sys
from datetime import date
from pathlib import Path
from unittest import mock

import pytest

from finops.config.workspace import Workspace
from finops.pipeline.days import nightly_days
from finops.store import atomic
from tests.support import servers
from tests.support.estate import DAY, NEXT_DAY, Estate, near
from tests.support.month_end import APRIL, MARCH, done, journal, month_end, price

OLD, NEW = {"a": 24, "__idle__": 120}, {"a": 24, "b": 48, "__idle__": 216}


@pytest.fixture
def next_night(ran):
    ran.pod("job", gpus=2, team="b", day=NEXT_DAY)
    ran.write()
    return ran


@contextlib.contextmanager
def states_of(root, folder):
    """Copies the workspace before each rename. That is all that a kill at this moment would leave behind."""
    states = []

    def keeping(rename, is_a_step=lambda target: True):
        def renamed(source, target, **options):
            is_kept = str(root) in str(target) and "/cache/" not in str(target) and "/scratch/" not in str(target)
            if is_kept and is_a_step(target):
                states.append(Estate.existing(shutil.copytree(root, folder / str(len(states)))))
            return rename(source, target, **options)

        return renamed

    # `_swap_in` exchanges a folder that exists. It hands all else to `os.replace`, where the same state is copied.
    with (
        mock.patch("os.replace", keeping(os.replace)),
        mock.patch.object(atomic, "_swap_in", keeping(atomic._swap_in, Path.is_dir)),
    ):
        yield states


def exported(estate, month="2026-03"):
    """Team totals from the month's file, which its extracts and statements must agree with."""
    folder = estate.root / "focus_exports" / month
    totals = "select x_Team, round(sum(EffectiveCost), 6) from '{}' group by 1"
    teams = dict(estate.sql(totals.format(folder / "focus.parquet")))
    assert dict(estate.sql(totals.format(folder / "teams/*/focus.csv"))) == teams
    assert all(
        f'"total">{cost:.2f}<' in (folder / f"teams/{team}/showback.html").read_text() for team, cost in teams.items()
    )
    return teams


def leftovers(estate):
    """Unlike `rglob`, `os.walk` goes on if a run removes a folder meanwhile."""
    drafts = [name for _, folders, files in os.walk(estate.root) for name in folders + files if "draft" in name]
    return drafts + list(estate.root.glob("data/scratch/*"))


def age_scratch(estate):
    for folder in estate.root.glob("data/scratch/*"):
        os.utime(folder, (0, 0))


@pytest.mark.early
def test_a_run_killed_at_any_step(next_night, tmp_path):
    with states_of(next_night.root, tmp_path / "states") as states:
        next_night.run(NEXT_DAY, write=False)
    seen, tables = [], next_night.tables()
    for state in states:
        seen.append((exported(state), state.teams()))
        age_scratch(state)
        state.run(NEXT_DAY, write=False)
        assert (state.tables(), exported(state), leftovers(state)) == (tables, NEW, [])
    assert {(exports == NEW, teams == NEW) for exports, teams in seen} == {
        (False, False),
        (True, False),
        (True, True),
    }
    assert all(figures in (OLD, NEW) for pair in seen for figures in pair)


def run_command(estate, day=NEXT_DAY):
    return [sys.executable, "-m", "finops", "run", "--from", day, "--to", day, "--workspace", estate.root]


def test_a_run_killed_while_it_holds_the_lock(next_night):
    with subprocess.Popen(run_command(next_night), stdout=subprocess.PIPE, text=True) as run:
        next(line for line in run.stdout if line.startswith("Settle"))
        servers.wait_until(lambda: leftovers(next_night) or run.poll() is not None, "publishing")
        run.send_signal(signal.SIGKILL)
    assert (exported(next_night) in (OLD, NEW), next_night.teams() in (OLD, NEW)) == (True, True)
    assert exported(next_night.run(NEXT_DAY)) == next_night.teams() == NEW


def test_a_close_killed_at_any_step_leaves_the_month_open_or_closed(tmp_path):
    estate = month_end(tmp_path / "workspace").run(MARCH)
    with states_of(estate.root, tmp_path / "states") as states:
        done(estate, "close", "2026-03")
    # A step that changed only scratch files leaves the same state as the one before it.
    distinct = {
        tuple(
            sorted(
                str(path.relative_to(state.root)) for path in state.root.glob("*/*/*") if "scratch" not in path.parts
            )
        )
        + tuple(state.sql("select status from periods")): state
        for state in states
    }
    outcomes = set()
    for state in distinct.values():
        assert exported(state) == exported(estate)
        status = state.run(MARCH, write=False).one("select status from periods")
        assert (state.root / "focus_exports/2026-03/journal.csv").exists() == (status == "closed")
        outcomes.add(status)
        done(state, "close", "2026-03")
        done(state, "verify")
        assert journal(state) == journal(estate)
    assert outcomes == {"open", "closed"}


@pytest.mark.parametrize("largest_file", [1000, 12_000, 300_000], ids=["inputs", "ledger or exports", "warehouse"])
def test_a_disk_that_takes_no_more(next_night, largest_file):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    before = next_night.published()
    run = subprocess.run(run_command(next_night), preexec_fn=fill_disk, capture_output=True, text=True)
    assert (run.returncode, run.stderr.count("\n"), "Check the free space" in run.stderr) == (1, 1, True), run.stderr
    assert (next_night.published() == before, leftovers(next_night)) == (True, [])
    assert exported(next_night.run(NEXT_DAY)) == next_night.teams() == NEW


def two_days_with_a_log(root):
    estate = Estate(root)
    estate.pod("job", gpus=1, team="a")
    estate.pod("job", gpus=2, team="b", day=NEXT_DAY)
    estate.request()
    return estate.run(DAY, NEXT_DAY)


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[40] ^= 1
    path.write_bytes(content)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:100])


@pytest.mark.parametrize(
    ("dataset", "harm", "day_run"),
    [("container/c1", flip_a_bit, NEXT_DAY), ("request/g1", cut_short, DAY), ("asset/c1", cut_short, NEXT_DAY)],
)
def test_a_damaged_input_is_named_and_fetched_again(built_once, tmp_path, dataset, harm, day_run):
    next_night = built_once(two_days_with_a_log).copy_to(tmp_path / "copy")
    before = next_night.tables()
    path = next_night.root / f"data/inputs/{dataset}/{DAY}.parquet"
    harm(path)
    offline = next_night.cli_run("--offline", first=day_run)
    assert (offline.code, f"{path} is damaged" in offline.err) == (1, True)
    online = next_night.cli_run(first=day_run)
    assert (online.code, f"{path} was damaged, and has been fetched again" in online.err) == (0, True)
    assert next_night.tables() == before


def test_a_damaged_input_does_not_give_way_to_less_unasked(next_night):
    cut_short(next_night.root / f"data/inputs/container/c1/{DAY}.parquet")
    (next_night.root / f"in/c1/opencost/{DAY}/allocation-5").unlink()
    outcome = next_night.cli_run(first=NEXT_DAY, write=False)
    assert (outcome.code, "only 23 of its 24 rows" in outcome.err, next_night.teams()) == (1, True, OLD)
    assert next_night.run(write=False, replace_inputs=True, depth="settled").teams()["a"] == near(23)


def test_a_gateway_that_is_down_shows_in_coverage_and_is_caught_up(estate):
    estate.serve(DAY, NEXT_DAY)
    estate.request()
    estate.request(day=NEXT_DAY)
    teams = estate.run().teams()
    files = estate.settings["gateways"][0]
    estate.settings["gateways"] = [{"name": "g1", "url": f"http://127.0.0.1:{servers.free_port()}", "retries": 0}]
    outcome = estate.cli_run(last=NEXT_DAY)
    assert (outcome.code, "Gateway g1" in outcome.err, estate.teams()) == (1, True, teams)
    assert estate.sql("select day, source from coverage where status <> 'complete'") == [(NEXT_DAY, "gateway/g1")]
    estate.settings["gateways"] = [files]
    assert estate.run(NEXT_DAY).sql("select status, count(*) from coverage group by 1") == [("complete", 4)]


def test_missed_nights_are_caught_up_with_their_look_back(next_night):
    price(next_night, NEXT_DAY)
    workspace = Workspace.open(next_night.root)
    assert [day.day for day in nightly_days(workspace, date(2026, 3, 10))] == [2, 3, 4, 5, 6, 7, 8, 9]
    # Without `start`, a trial long ago is no night that was missed.
    assert [day.day for day in nightly_days(workspace, date(2026, 6, 10))] == [7, 8, 9]


def test_retention_spares_what_an_open_month_needs(tmp_path):
    def days_stored():
        return {path.name[:10] for path in estate.root.glob("data/inputs/*/*/*")}

    estate = month_end(tmp_path)
    estate.settings["keep_inputs_days"] = 1
    estate.run(MARCH, APRIL)
    assert days_stored() == {MARCH, APRIL}
    estate.settings["keep_inputs_days"] = 100_000
    estate.write()
    done(estate, "close", "2026-03")
    estate.settings["keep_inputs_days"] = 1
    estate.request(day=MARCH, team="b", model_id="ext", spend=30)
    totals = estate.run(MARCH).teams()
    assert days_stored() == {MARCH, APRIL}, "April's correction rests on March"
    assert "closing removes the inputs of 2026-04" in done(estate, "close", "2026-04")
    assert (days_stored(), estate.teams(), totals["b"]) == (set(), totals, near(81))
    assert "keep_inputs_days" in estate.cli_run(first=MARCH).err
    done(estate, "verify")
    estate.put("pricing/adjustments.csv", f"date,amount,team\n{MARCH},5,a\n")
    assert "error findings: adjustment_not_booked" in estate.cli("close", "2026-05").err
    assert "No true-up can be dated in 2026-03" in estate.cli("tie-out", "2026-03", "--draft").err
