"""The states of a GPU, and the work that waits."""

from random import Random

import pytest

from tests.support.capacity import (
    SOURCES,
    STATES,
    Story,
    at,
    event,
    node_health,
    pod_life,
    queued,
    reservation,
    unstarted,
    use_slurm_in_full,
)
from tests.support.estate import BOX, DAY, NEXT_DAY, near
from tests.support.kubernetes import scrape, scraped_node, scraped_pod
from tests.support.slurm import job, use_slurm

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

WAITS = "select team, gpus, sum(jobs), sum(waiting_gpu_hours) from queue_wait group by all order by all"
UNKNOWN = "select unknown_gpu_hours, is_health_known, is_waiting_known from gpu_time where state = 'free'"


def states(estate):
    return dict(estate.sql(STATES))


@pytest.mark.parametrize("source", SOURCES)
def test_the_manuals_day(estate, source):
    story = Story(estate, source, ["n1", "n2"])
    story.down("n2", 0, 24)
    story.run("a", 3, 0, 24)
    story.wait("b", 2, 3, 9)
    story.told().run()
    assert states(estate) == near({"unmeasured": 72, "down": 96, "stranded": 6, "free": 18})
    assert dict(estate.sql("select state, cost from gpu_time where gpu_hours > 0")) == near(states(estate))
    assert estate.one(UNKNOWN) == (0, True, True)
    assert estate.sql(WAITS) == [("b", 2, 1, 12)]
    assert estate.teams() == near({"a": 72, "__idle__": 216})


@pytest.mark.parametrize("seed", range(6))
def test_random_days_give_what_a_count_hour_by_hour_gives(estate, seed):
    random, nodes = Random(seed), ["n1", "n2", "n3"]
    story = Story(estate, SOURCES[seed % 3], nodes)
    held, wanted, out = {node: [0] * 24 for node in nodes}, [0] * 24, {}
    for node in nodes:
        out[node] = range(*sorted(random.sample(range(25), 2)))
        story.down(node, out[node].start, out[node].stop)
        for _ in range(2):
            since, start, end = sorted(random.sample(range(24), 3))
            story.run(random.choice("ab"), gpus := random.randint(1, 2), start, end, since=since, node=node)
            held[node] = [count + gpus * (start <= hour < end) for hour, count in enumerate(held[node])]
            wanted = [count + gpus * (since <= hour < start) for hour, count in enumerate(wanted)]
    free = [sum(4 - held[node][hour] for node in nodes if hour not in out[node]) for hour in range(24)]
    expected = {
        "unmeasured": sum(map(sum, held.values())),
        "down": sum(4 - held[node][hour] for node in nodes for hour in out[node]),
        "stranded": sum(map(min, free, wanted)),
        "free": sum(max(have - want, 0) for have, want in zip(free, wanted, strict=True)),
    }
    assert states(story.told().run()) == near({state: hours for state, hours in expected.items() if hours}, 1e-4)
    assert estate.one("select sum(waiting_gpu_hours) from queue_wait") == near(sum(wanted))


def test_held_cards_are_used_unused_or_unmeasured(estate):
    estate.pod("job", gpus=2)
    estate.dcgm(0.25, pod="job", step=120)
    assert states(estate.run()) == near({"used": 6, "unused": 18, "unmeasured": 24, "free": 48})


@pytest.mark.parametrize("source", SOURCES)
def test_a_source_without_health_or_waiting_does_not_call_a_card_free(estate, source):
    if source == "slurm":
        use_slurm(estate, job(1, hours=(0, 24)))
    elif source == "prometheus":
        scraped_node(estate)
        scraped_pod(estate, "job", gpus=2)
    else:
        estate.pod("job", gpus=2)
    assert estate.run().one(UNKNOWN) == (48, False, source == "prometheus")


def test_a_gap_is_unobserved_though_the_node_is_down(estate):
    estate.pod("job", gpus=1, hours=range(12))
    node_health(estate, not_ready=(6, 24))
    assert states(estate.run()) == near({"unmeasured": 12, "free": 18, "down": 18, "unobserved": 48})


def test_outages_that_overlap_count_once_and_held_cards_are_not_down(estate):
    estate.nodes.append("c1,n2,box,lab,2026-01-01,,,")
    events = [
        f"site||{at(-99)}|Unknown||0|cpu=20|Cluster Registered TRES\n",
        event("n1", -30, 2),
        event("n1", 1, 4, "DOWN*", 2049),
        event("n2", 22, None),
        event("n2", 10, 12, "IDLE~", 4098),
        event("login", 0, 24),
    ]
    reservations = [reservation("n[1-2]", 3, 5), reservation("n2", 6, 9, "SPEC_NODES"), reservation("n2", 30, 40)]
    use_slurm_in_full(estate, queued(1, hours=(4, 24), gpus=3), events=events, reservations=reservations)
    # n1 is out until 5:00, and in the last of those hours three cards are held. n2 is out for twice two hours.
    assert states(estate.run())["down"] == near(4 * 4 + 1 + 4 * 4)
    assert "CANARY" not in estate.stored_text()


def test_health_takes_both_of_sacctmgrs_lists(estate):
    use_slurm_in_full(estate, queued(1), events=[event("n1", 12, 14)])
    (estate.root / f"reservations/{DAY}.txt").unlink()
    assert states(estate.run())["down"] == 8
    assert estate.one(UNKNOWN) == (96 - 24 - 8, False, True)


def test_kubernetes_has_four_ways_to_be_down(estate):
    estate.nodes += [f"c1,{node},box,lab,2026-01-01,,," for node in ("n2", "n3", "n4", "n5")]
    for node in ("n1", "n2", "n3", "n4", "n5"):
        scraped_node(estate, node)
    node_health(estate, "n1", not_ready=(0, 2), cordoned=(1, 3))
    node_health(estate, "n2", offers=lambda hour: 3 if hour >= 4 else 4)
    node_health(estate, "n3")
    scrape(estate, "kube_node_spec_taint", {"node": "n3", "key": "node.kubernetes.io/out-of-service"}, hours=(0, 5))
    node_health(estate, "n4")
    scrape(estate, "kube_node_spec_taint", {"node": "n4", "key": "nvidia.com/gpu"})
    node_health(estate, "n5", offers=lambda hour: 0 if hour < 1 else 4)
    scraped_pod(estate, "job", gpus=1, node="n2")
    down = dict(estate.run().sql("select node, down_hours from idle_cause"))
    assert down == near({"n1": 12, "n2": 20, "n3": 20, "n4": 0, "n5": 4})


def test_work_strands_only_the_kind_of_card_that_it_waits_for(estate):
    estate.hardware["classes"] = {name: BOX | {"gpu_model": name.upper()} for name in ("h100", "l4")}
    estate.nodes = ["c1,n1,h100,lab,2026-01-01,,,", "c1,n2,l4,lab,2026-01-01,,,"]
    typed = "gres/gpu:h100=2,gres/gpu=2"
    jobs = queued(1, hours=(0, 24), gpus=3), unstarted(2, "bio", (0, 6), ReqTRES=typed)
    use_slurm_in_full(estate, *jobs, unstarted(3, "bio", (10, 11), 9, Partition="any", ReqTRES="cpu=4"))
    query = "select node_class, gpu_hours from gpu_time where state = 'stranded' and gpu_hours > 0"
    assert estate.run().sql(query) == [("h100", 6)]


def test_what_waits_under_slurm(estate):
    jobs = [
        queued(1, "started", (4, 5), since=1),
        queued(2, "released", (4, 5), since=3, Submit=at(0)),
        unstarted(3, "cancelled", (2, 4), 1),
        unstarted(4, "held", (0, None), Eligible="Unknown"),
        unstarted(5, "tomorrow", (30, None)),
        unstarted("6_[1-7]", "array", (22, None), 1, JobIDRaw=6),
        unstarted("11_[1-7%2]", "throttled", (22, None), 1, JobIDRaw=11),
        queued(7, "yesterday", (2, 3), 1, since=-5),
        queued(8, "exclusive", (6, 7), 4, since=5, ReqTRES="cpu=1"),
        queued(9, "no-gpu", (8, 9), since=0, ReqTRES="cpu=1", AllocTRES="cpu=1"),
        queued(10, "later", (26, 27), since=20),
    ]
    use_slurm_in_full(estate, *jobs)
    assert estate.run().sql(WAITS) == [
        ("array", 1, 7, 14),
        ("cancelled", 1, 1, 2),
        ("exclusive", 4, 1, 4),
        ("later", 2, 1, 8),
        ("released", 2, 1, 2),
        ("started", 2, 1, 6),
        ("throttled", 1, 2, 4),
        ("yesterday", 1, 1, 2),
    ]


def test_a_job_that_starts_after_an_earlier_answer_waits_once(estate):
    running = queued(1, hours=(0, 10), State="RUNNING", End="Unknown")
    use_slurm_in_full(estate, running, unstarted(2, "bio", (2, None)))
    estate.run()
    use_slurm_in_full(estate, queued(1, hours=(0, 25)), queued(2, "bio", (12, 13), since=2))
    assert estate.run().sql(WAITS) == [("bio", 2, 1, 20)]


@pytest.mark.parametrize("source", SOURCES[1:])
def test_what_waits_under_kubernetes(estate, source):
    story = Story(estate, source)
    story.run("started", 2, 4, 5, since=1)
    story.wait("never", 8, 20, 24)
    for team, labels in (("gated", {}), ("kueue", {"kueue.x-k8s.io/queue-name": "q"})):
        add = pod_life(estate, team, team, 1, created=6, gone=10, labels=labels)
        add("kube_pod_status_reason", 1, (6, 9), reason="SchedulingGated")
    assert story.told().run().sql(WAITS) == [
        ("gated", 1, 1, 1),
        ("kueue", 1, 1, 4),
        ("never", 8, 1, 32),
        ("started", 2, 1, 6),
    ]
    assert estate.teams() == near({"started": 2, "__idle__": 142})


@pytest.mark.parametrize("source", SOURCES)
def test_a_wait_over_midnight_is_on_both_days(estate, source):
    story = Story(estate, source, days=[DAY, NEXT_DAY])
    story.run("a", 4, 0, 26)
    story.run("b", 2, 26, 27, since=21)
    story.told().run(DAY, NEXT_DAY)
    assert estate.sql("select day, waiting_gpu_hours from queue_wait order by 1") == [(DAY, 6), (NEXT_DAY, 4)]
    assert estate.one("select waited_seconds from job_cost where team = 'b'") == 5 * 3600
    assert "stranded" not in states(estate)


def test_the_queues_of_volcano_and_kai(estate):
    estate.heartbeat()
    volcano = {"queue_name": "train", "resource": "nvidia.com/gpu"}
    scrape(estate, "volcano_queue_deserved_scalar_resources", volcano, 2000, step=120)
    scrape(estate, "volcano_queue_allocated_scalar_resources", volcano, 3000, step=120)
    scrape(estate, "volcano_queue_pod_group_pending_count", {"queue_name": "train"}, 2, hours=(0, 3))
    for queue, deserved in (("limited", 1), ("open", -1)):
        scrape(estate, "kai_queue_deserved_gpus", {"queue_name": queue}, deserved, step=120)
        scrape(estate, "kai_queue_allocated_gpus", {"queue_name": queue}, 1.5, step=120)
    columns = "scheduler, queue, nominal_gpu_hours, used_gpu_hours, borrowed_gpu_hours, pending_job_hours"
    assert estate.run().sql(f"select {columns} from quota_usage order by all") == [
        ("kai", "limited", 24, 36, 12, None),
        ("kai", "open", None, 36, 0, None),
        ("volcano", "train", 48, 72, 24, 6),
    ]
    assert estate.sql(WAITS) == []


@pytest.mark.parametrize("source", SOURCES[1:])
def test_kueues_work_without_pods_waits_and_its_gated_pods_count_once(estate, source):
    story = Story(estate, source)
    story.run("a", 1, 0, 24)
    estate.settings["teams"] = {"rules": [{"team": "b", "labels": {"queue": "main"}}]}
    pending = {"cluster_queue": "main", "resource": "nvidia.com/gpu"}
    scrape(estate, "kueue_cluster_queue_resource_pending", pending, lambda second: 2 * (second < at(4)))
    add = pod_life(estate, "gated", "c", 1, created=0, gone=2, labels={"kueue.x-k8s.io/queue-name": "q"})
    add("kube_pod_status_reason", 1, (0, 2), reason="SchedulingGated")
    assert story.told().run().sql(WAITS) == [("b", None, None, 6), ("c", 1, 1, 2)]
    assert states(estate)["stranded"] == near(8)
    assert estate.one("select pending_gpu_hours from quota_usage") == 8


@pytest.mark.parametrize(
    ("partition", "other_ran", "classes"),
    [("h100", False, ["h100"]), ("gpu", True, ["h100"]), ("gpu", False, ["h100", "l4"])],
)
def test_a_job_without_a_type_waits_for_the_kinds_that_its_partition_may_have(estate, partition, other_ran, classes):
    estate.hardware["classes"] = {name: BOX | {"gpu_model": name.upper()} for name in ("h100", "l4")}
    estate.nodes = ["c1,n1,h100,lab,2026-01-01,,,", "c1,n2,l4,lab,2026-01-01,,,"]
    jobs = [queued(1, hours=(0, 24), gpus=3, Partition=partition), unstarted(2, "bio", (0, 6), Partition=partition)]
    use_slurm_in_full(estate, *jobs, *[queued(3, hours=(20, 21), NodeList="n2", Partition="small")] * other_ran)
    stranded = dict(
        estate.run().sql("select node_class, gpu_hours from gpu_time where state = 'stranded' and gpu_hours > 0")
    )
    assert (sorted(stranded), sum(stranded.values())) == (classes, near(6 * len(classes)))


def test_a_pod_strands_no_card_of_nodes_that_are_too_small_for_it(estate):
    estate.hardware["classes"]["small"] = BOX | {"gpus": 2}
    story = Story(estate, "prometheus")
    story.run("a", 1, 0, 24)
    story.wait("b", 4, 0, 5)
    story.told().nodes.append("c1,n2,small,lab,2026-01-01,,,")
    scraped_node(estate, "n2", capacity={"nvidia.com/gpu": 2})
    assert estate.run().sql(
        "select node_class, gpu_hours from gpu_time where state = 'stranded' and gpu_hours > 0"
    ) == [("box", 15)]


def test_health_takes_all_of_the_series_that_every_node_has(estate):
    story = Story(estate, "prometheus")
    story.run("a", 3, 0, 24)
    story.wait("b", 1, 0, 4)
    series = story.told().series["c1", DAY]
    series[:] = [one for one in series if one["metric"]["__name__"] != "kube_node_spec_unschedulable"]
    assert estate.run().one(UNKNOWN) == (20, False, True)
    assert estate.one("select gpu_hours, is_health_known from gpu_time where state = 'stranded'") == (4, False)


@pytest.mark.parametrize("source", SOURCES[1:])
def test_a_fraction_waits_with_its_size_and_a_request_without_one_leaves_waiting_unknown(estate, source):
    story = Story(estate, source)
    story.run("a", 3, 0, 24)
    asks = {
        "half": ("kube_pod_annotations", {"annotation_gpu_fraction": "0.5"}),
        "memory": ("kube_pod_annotations", {"annotation_gpu_memory": "2000"}),
        "claim": ("kube_pod_resourceclaim_info", {"claim_name": "gpu"}),
        "no-gpu": ("kube_pod_annotations", {"annotation_note": "none"}),
    }
    for number, (name, (metric, labels)) in enumerate(asks.items()):
        pod_life(estate, name, name, 0, created=4 * number, gone=4 * number + 2)(metric, **labels)
    assert story.told().run().sql(WAITS) == [("half", 0.5, 1, 1)]
    assert estate.one(UNKNOWN) == (4, True, False)
