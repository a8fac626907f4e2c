"""Refunds and endings that cross a month's end."""

import csv

import pytest

from tests.support.capacity import Story, queued, use_slurm_in_full
from tests.support.estate import near
from tests.support.month_end import APRIL, MARCH, corrections, done, freeze, frozen, journal, price

pytestmark = pytest.mark.settled


def at_the_months_end(estate, until="2026-04-02"):
    estate.settings |= {"start": MARCH, "until": until, "policy": {"waive": ["node_failed"]}}
    estate.settings["teams"] = {"directory": {"a": {"cost_centre": "CC-1"}}}


def charged(estate, month):
    return sum(amount for (_, centre), amount in journal(estate, month).items() if centre == "CC-1")


@pytest.mark.published
def test_a_run_that_began_in_a_closed_month_is_credited_by_a_correction(estate):
    at_the_months_end(estate)
    use_slurm_in_full(estate, queued(1, "a", (21, 24.5), day=MARCH, State="RUNNING", End="Unknown"), day=MARCH)
    done(price(estate, MARCH), "close", "2026-03")
    closed = frozen(estate)
    assert charged(estate, "2026-03") == 6

    use_slurm_in_full(estate, queued(1, "a", (21, 26), day=MARCH, State="NODE_FAIL"), day=APRIL)
    estate.run(APRIL)
    assert corrections(estate) == near({"a": -6, "__waived__": 6})
    assert estate.sql("select distinct cause from corrections") == [("late data",)]
    assert estate.teams() == near({"__waived__": 10, "__idle__": 278})
    assert frozen(estate) == closed

    done(estate, "close", "2026-04")
    assert charged(estate, "2026-04") == -6
    with (estate.root / "focus_exports/2026-04/focus.csv").open(newline="") as file:
        own = [row for row in csv.DictReader(file) if row["x_Team"] == "a"]
    assert sorted((row["ChargeClass"], float(row["BilledCost"])) for row in own) == [
        ("", -4),
        ("", 4),
        ("Correction", -6),
    ]
    assert (
        "Refund for runs with the outcome node failed"
        in (estate.root / "focus_exports/2026-04/teams/a/showback.html").read_text()
    )
    done(estate, "verify")
    [_, only] = done(estate, "report", "outcomes", "--from", MARCH, "--to", APRIL, "--format", "csv").splitlines()
    assert only.startswith("node_failed,a,1,")
    assert "Outcome: node failed" in done(estate, "explain", "--job", "1")


@pytest.mark.parametrize("source", ["slurm", "opencost"])
def test_an_ending_reaches_the_open_month_before(estate, source):
    at_the_months_end(estate, "2026-04-04")
    days = [MARCH, APRIL, "2026-04-02", "2026-04-03"]
    story = Story(estate, source, days=days)
    story.run("a", 1, 22, 50, outcome="node_failed")
    story.run("b", 1, 22, 99)
    story.told().run(*days)
    in_march = dict(estate.sql(f"select team, outcome from job_cost where day = '{MARCH}'"))
    assert in_march == {"a": "node_failed", "b": "completed" if source == "slurm" else "running"}
    assert estate.teams(where="team in ('a', '__waived__')") == near({"__waived__": 28})


def test_a_pod_that_is_gone_at_a_later_midnight_is_not_running_in_the_month_before(estate):
    at_the_months_end(estate, "2026-04-04")
    days = [MARCH, APRIL, "2026-04-02", "2026-04-03"]
    estate.heartbeat(*days)
    for day in days[:3]:
        estate.pod("job", gpus=1, team="a", day=day)
    assert estate.run(*days).sql("select distinct outcome, ended_at::date from job_cost") == [("unknown", days[3])]


def test_a_new_policy_leaves_a_closed_month_alone(estate):
    at_the_months_end(estate)
    policy = estate.settings.pop("policy")
    story = Story(estate, "slurm", days=[MARCH, APRIL])
    story.run("a", 2, 21, 26, outcome="node_failed")
    freeze(price(story.told(), MARCH))
    estate.settings["policy"] = policy
    assert corrections(estate.run(APRIL)) == {}
    assert estate.teams() == near({"a": 6, "__waived__": 4, "__idle__": 278})
