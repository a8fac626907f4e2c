"""A real Slurm with a drained node, a node that fails under a job, and a job that waits."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.estate import near
from tests.support.slurm import use_lab
from tests.support.slurm_server import real_slurm

pytestmark = pytest.mark.on_demand


def step(slurm, *command):
    """Returns when the command took effect. It is given just after a second begins, as Slurm counts whole ones."""
    time.sleep(2.02 - time.time() % 1)
    before = int(time.time())
    slurm.call(*command)
    return before, int(time.time())


def between(first, second):
    """The least and the most seconds that can lie between two steps."""
    return second[0] - first[1], second[1] - first[0]


@pytest.mark.early
def test_a_real_slurm_gives_what_was_planted(estate, clock):
    use_lab(estate)
    estate.settings |= {"policy": {"waive": "node_failed"}, "dimensions": [{"name": "name", "slurm_field": "job_name"}]}
    queue, update = ["squeue", "--noheader", "--format=%j:%T"], ["scontrol", "update"]
    with real_slurm() as slurm:
        # This shows that the other kind of card is in another partition.
        slurm.submit("science", "--partition=shared", "--gres=shard:1", "--wait", script="sleep 1")
        drained = step(slurm, *update, "node=gpu02", "state=drain", "reason=CANARY | fan")
        slurm.submit("physics", "--gres=gpu:3", "--no-requeue", "--job-name=doomed", script="sleep 600")
        slurm.wait_for(lambda jobs: jobs.split() == ["doomed:RUNNING"], *queue)
        sbatch = ["sbatch", "--chdir=/", "--output=/dev/null", "--account=biology", "--gres=gpu:2", "--wrap=true"]
        submitted = step(slurm, *sbatch, "--job-name=waits")
        slurm.submit("vision", "--gres=gpu:1", "--hold")
        time.sleep(2)
        cancelled = step(slurm, "scancel", "--name=waits")
        failed = step(slurm, *update, "node=gpu01", "state=down", "reason=power")
        resumed = step(slurm, *update, "node=gpu02", "state=resume")
        mended = step(slurm, *update, "node=gpu01", "state=resume")
        step(slurm, *update, "node=gpu04", "state=drain", "reason=stays")
        events = ["sacctmgr", "-nP", "show", "event", "Event=Node", "format=NodeName,TimeEnd"]
        slurm.wait_for(lambda said: len(said.split()) == 3 and said.count("Unknown") == 1, *events)
        slurm.wait_for(lambda said: "NODE_FAIL" in said and "CANCELLED" in said, "sacct", "-aXDn", "-Snow-1hour")
        [doomed] = (run for run in slurm.completions() if run["Name"] == "doomed")
        estate.cluster["slurm"] = {"command": [*slurm.prefix, "sacct"]}
        end = datetime.now(UTC).replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
        clock(end)
        estate.run(*sorted({f"{datetime.fromtimestamp(at, UTC):%F}" for at in (drained[0], end.timestamp() - 1)}))
        present = json.loads(estate.cli("now", "--json").out)

    def is_within(hours, cards, span):
        return cards * span[0] - 0.05 <= hours * 3600 <= cards * span[1] + 0.05

    down = dict(estate.sql("select node, sum(down_hours) from idle_cause group by 1"))
    assert is_within(down.pop("gpu02"), 4, between(drained, resumed))
    assert is_within(down.pop("gpu01"), 4, between(failed, mended))
    assert down["gpu03"] == 0
    # The first job too may have waited a second for the scheduler, beside free cards.
    waits = {"physics": 0, "science": 0} | dict(
        estate.sql("select team, sum(waiting_gpu_hours) from queue_wait group by 1")
    )
    assert waits.keys() == {"physics", "science", "biology"}
    assert is_within(waits["biology"], 2, between(submitted, cancelled))
    stranded = "select sum(gpu_hours) from gpu_time where state = 'stranded' and node_class = 'box'"
    assert is_within(estate.one(stranded) - waits["physics"], 1, between(submitted, cancelled))
    assert estate.one("select sum(unknown_gpu_hours) from gpu_time") == 0
    ran = datetime.fromisoformat(doomed["EndTime"]) - datetime.fromisoformat(doomed["StartTime"])
    held = (
        "select outcome, sum(gpu_hours) * 3600, sum(cost + waived_cost) from job_cost where team = 'physics' group by 1"
    )
    assert estate.sql(held) == [near(("node_failed", 3 * ran.total_seconds(), 0), 0.05)]
    assert estate.sql("select distinct tags['name'] from tagged_cost where team = 'physics'") == [("doomed",)]
    assert [(row["node"], row["cause"]) for row in present["down"]] == [("gpu04", "drained")]
    assert "CANARY" not in estate.stored_text()
