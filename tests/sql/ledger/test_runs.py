"""Each run with its outcome and cost, the rates of service levels, and refunds."""

import pytest

from tests.support.capacity import SOURCES, WAIT_COLUMNS, Story, pod_life, queued, use_slurm_in_full
from tests.support.estate import DAY, NEXT_DAY, near
from tests.support.kubernetes import scrape, scraped_pod
from tests.support.slurm import job, use_slurm

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

OUTCOMES = "select distinct team, outcome from job_cost"


@pytest.mark.parametrize("source", SOURCES)
def test_a_run_has_its_outcome_on_each_of_its_days(estate, source):
    story = Story(estate, source, days=[DAY, NEXT_DAY])
    story.run("a", 2, 20, 27, since=19, outcome="failed")
    times = "strftime(started_at, '%d %H'), strftime(ended_at, '%d %H'), waited_seconds"
    assert story.told().run(DAY, NEXT_DAY).sql(
        f"select day, outcome, {times}, gpu_hours, cost from job_cost order by 1"
    ) == [
        (DAY, "failed", "02 20", "03 03", 3600, 8, 8),
        (NEXT_DAY, "failed", "02 20", "03 03", 3600, 6, 6),
    ]


def test_slurms_states(estate):
    outcomes = {
        "COMPLETED": "completed",
        "FAILED": "failed",
        "OUT_OF_MEMORY": "out_of_memory",
        "TIMEOUT": "timed_out",
        "DEADLINE": "timed_out",
        "CANCELLED by 1001": "cancelled",
        "PREEMPTED": "preempted",
        "NODE_FAIL": "node_failed",
        "BOOT_FAIL": "node_failed",
        "OF_A_LATER_SLURM": "unknown",
    }
    jobs = [job(number, f"t{number}", (number, number + 1), State=state) for number, state in enumerate(outcomes, 1)]
    use_slurm(estate, *jobs, job(20, "t20", (20, 25), State="RUNNING"))
    expected = {f"t{number}": outcome for number, outcome in enumerate(outcomes.values(), 1)}
    assert dict(estate.run().sql(OUTCOMES)) == expected | {"t20": "running"}
    assert estate.sql("select distinct waited_seconds from job_cost") == [(None,)]


def test_each_run_of_a_requeued_job_has_its_own_outcome(estate):
    use_slurm_in_full(estate, queued(1, hours=(0, 2), State="NODE_FAIL"), queued(1, hours=(3, 8), since=2))
    query = "select outcome, waited_seconds, gpu_hours from job_cost order by started_at"
    assert estate.run().sql(query) == [("node_failed", 0, 4), ("completed", 3600, 10)]


@pytest.mark.parametrize("source", SOURCES[1:])
def test_how_pods_end(estate, source):
    story = Story(estate, source)
    endings = {
        "completed": ("Succeeded", None, None),
        "failed": ("Failed", None, None),
        "out_of_memory": ("Failed", "kube_pod_container_status_terminated_reason", "OOMKilled"),
        "preempted": ("Failed", "kube_pod_status_reason", "Evicted"),
        "node_failed": (None, "kube_pod_status_disruption_reason", "DeletionByPodGC"),
        "timed_out": (None, None, None),
        "unknown": (None, None, None),
    }
    for hour, (team, (phase, metric, reason)) in enumerate(endings.items()):
        name, start, end = team.replace("_", "-"), 3 * hour, 3 * hour + 2
        add = pod_life(
            estate, name, team, 1, created=start, ran=(start, end), gone=end + 0.5 * bool(phase), phase=phase
        )
        if metric:
            add(metric, 1, (end, end + 0.5) if phase else (end - 0.1, end), reason=reason)
        if team == "timed_out":
            labels = {"namespace": team, "job_name": name, "reason": "DeadlineExceeded"}
            scrape(estate, "kube_job_status_failed", labels, hours=(end, 24))
        if source == "opencost":
            estate.pod(name, namespace=team, team=team, gpus=1, hours=range(start, end))
    assert dict(story.told().run().sql(OUTCOMES)) == {team: team for team in endings}
    assert estate.sql("select distinct gpu_hours from job_cost") == [(2,)]


def test_opencost_alone_knows_no_ending_and_no_wait(estate):
    estate.pod("gone", gpus=1, team="a", hours=range(5))
    estate.pod("going", gpus=1, team="b")
    estate.pod("service", cores=1, team="c")
    query = "select team, outcome, waited_seconds from job_cost order by 1"
    assert estate.run().sql(query) == [("a", "unknown", None), ("b", "running", None)]


def test_a_pod_of_a_job_is_a_run_without_gpus_too(estate):
    story = Story(estate, "prometheus")
    scraped_pod(estate, "batch", cores=2, team="a", hours=(0, 5), lingers_until=6, owner=("Job", "batch"))
    scraped_pod(estate, "service", cores=2, team="b")
    assert story.told().run().sql("select team, outcome, core_hours, cost from job_cost") == [("a", "completed", 10, 1)]


def test_users_and_job_names_are_stored_only_if_a_dimension_asks(estate):
    jobs = [queued(number, User=f"canary{number}", JobName="CANARY-sweep", hours=(0, number)) for number in (1, 2)]
    use_slurm_in_full(estate, *jobs, columns=f"{WAIT_COLUMNS}|User|JobName")
    assert "canary" not in estate.run().stored_text().lower()
    estate.settings["dimensions"] = [{"name": "sweep", "slurm_field": "job_name"}]
    by = "select tags['{}'] as value, sum(cost) from tagged_cost where team = 'physics' group by 1"
    assert dict(estate.run().sql(by.format("sweep"))) == {"CANARY-sweep": 6}
    assert "canary1" not in estate.stored_text()
    estate.settings["dimensions"].append({"name": "person", "slurm_field": "user"})
    assert dict(estate.run().sql(by.format("person"))) == {"canary1": 2, "canary2": 4}


@pytest.mark.parametrize("source", SOURCES)
def test_a_service_levels_rate_wins_over_the_classs(estate, source):
    label = "qos" if source == "slurm" else "priority_class"
    story = Story(estate, source)
    story.run("a", 2, 0, 10)
    story.run("b", 2, 0, 10, level="scavenger")
    levels = [{"class": "box", "gpu": 0.5, "labels": {label: "scavenger"}}, {"class": "box", "gpu": 3}]
    story.told().settings["rate_card"] = levels
    # The 40 hours cost 40, and are charged 70.
    assert estate.run().teams() == near({"a": 60, "b": 10, "__recovery__": -30, "__idle__": 104})
    assert dict(estate.sql("select team, cost from job_cost")) == {"a": 60, "b": 10}
    assert estate.one("select sum(cost) from gpu_time") == 96


def test_levels_need_no_rate_of_the_class_and_the_closest_wins(estate):
    estate.pod("plain", gpus=1, team="a")
    estate.pod("low", gpus=1, team="b", labels={"tier": "low"})
    estate.pod("both", gpus=1, team="c", labels={"tier": "low", "zone": "z1"})
    estate.settings["rate_card"] = [
        {"class": "box", "gpu": 0.5, "labels": {"tier": "low"}},
        {"class": "box", "gpu": 0.25, "labels": {"tier": "l*", "zone": ["z1", "z2"]}},
        {"class": "box", "gpu": 9, "labels": {"tier": "low"}, "from": NEXT_DAY},
    ]
    assert estate.run().teams() == near({"a": 24, "b": 12, "c": 6, "__recovery__": 30, "__idle__": 72})
    assert dict(estate.sql("select x_Team, SkuPriceId from focus where x_RowKind = 'Allocated'")) == {
        "a": "box/gpu/standard",
        "b": "box/gpu/rate-card/0.5",
        "c": "box/gpu/rate-card/0.25",
    }


@pytest.mark.parametrize("source", SOURCES)
def test_the_manuals_refund(estate, source):
    story = Story(estate, source)
    story.run("a", 2, 0, 5, outcome="node_failed")
    story.run("b", 1, 0, 3, outcome="preempted")
    assert story.told().run().teams() == near({"a": 10, "b": 3, "__idle__": 131})
    estate.settings["policy"] = {"waive": ["node_failed"]}
    assert estate.run().teams() == near({"__waived__": 10, "b": 3, "__idle__": 131})
    assert estate.one("select direct_cost, waived_cost from team_cost where team = 'a'") == (10, -10)
    assert estate.one("select cost, waived_cost from job_cost where team = 'a'") == (10, -10)
    by_outcome = "select outcome, sum(cost) from tagged_cost where team in ('a', 'b') group by 1"
    assert dict(estate.sql(by_outcome)) == {"node_failed": 0, "preempted": 3}


def test_a_waived_run_brings_its_team_no_idle_cost_and_is_refunded_at_its_rate(estate):
    story = Story(estate, "slurm")
    story.run("a", 2, 0, 5, outcome="node_failed")
    story.run("b", 1, 0, 10)
    story.told().settings["policy"] = {"waive": "node_failed", "idle": "proportional"}
    assert estate.run().teams() == near({"__waived__": 10, "b": 134})
    estate.settings |= {"policy": {"waive": "node_failed"}, "rate_card": [{"class": "box", "gpu": 3}]}
    assert estate.run().teams() == near({"__waived__": 30, "b": 30, "__recovery__": -40, "__idle__": 124})


def test_an_address_or_a_key_in_a_user_or_a_jobs_name_is_masked(estate):
    names = {"User": "canary@example.com", "JobName": "run | with hf_CANARYabcdefghijklmnopqrstuvwxyz0123"}
    use_slurm_in_full(estate, queued(1, **names), columns=f"{WAIT_COLUMNS}|User|JobName")
    estate.settings["dimensions"] = [{"name": field, "slurm_field": field} for field in ("user", "job_name")]
    [tags] = (tags for (tags,) in estate.run().sql("select tags from tagged_cost where team = 'physics'"))
    assert all("masked-" in value for value in tags.values())
    assert "canary" not in estate.stored_text().lower()
