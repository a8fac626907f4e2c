"""Where and when jobs held what Slurm records only in total. A node has 4 GPUs, 10 cores and 100 GiB."""

from collections import Counter
from random import Random

import pytest

from tests.support.estate import BOX, DAY, Estate, near
from tests.support.slurm import held, job, sacct, use_slurm

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range, pytest.mark.xdist_group("slurm_placement")]

ALL_DAY = (0, 24)
NEXT_DAY = "2026-03-03"


def paused(hours, span):
    return {"Suspended": f"{hours:02}:00:00", "ElapsedRaw": (span[1] - span[0] - hours) * 3600, "hours": span}


# Each job's account, with its nodes, what it was given, and its other columns.
JOBS = {
    "five": ("a[1-2]", "cpu=13,gres/gpu=5,mem=130G", {}),
    "three": ("a2", "cpu=7,gres/gpu=3,mem=70G", {}),
    # Only 4+1, 3+1, 3+1 fits.
    "left": ("b[1-2]", "cpu=2,gres/gpu=5", {}),
    "middle": ("b[2-3]", "cpu=2,gres/gpu=4", {}),
    "right": ("b[3-4]", "cpu=2,gres/gpu=4", {}),
    "last": ("b4", "cpu=1,gres/gpu=3", {}),
    "lasting": ("c[1-2]", "cpu=2,gres/gpu=5", {}),
    "brief": ("c2", "cpu=1,gres/gpu=3", {"hours": (6, 8)}),
    "typed": ("d1,a100", "cpu=2,gres/gpu:a100=1,gres/gpu:h100=4,gres/gpu=5", {}),
    "whole": ("e1,shards", "cpu=2,gres/gpu=5", {}),
    "sharded": ("shards", "cpu=1,gres/shard=24", {}),
    "oversubscribed": ("f[1-2]", "cpu=20", {}),
    "as_well": ("f[1-2]", "cpu=20", {}),
    "preempted": ("g1", "cpu=10,gres/gpu=1,mem=10G", paused(12, ALL_DAY)),
    "preempting": ("g1", "cpu=10,mem=10G", {"hours": (6, 18)}),
    "stopped_whole": ("h[1-2]", "cpu=20", paused(2, (0, 10))),
    "small": ("h2", "cpu=1", {"hours": (3.5, 5.5)}),
    "first_out": ("i1", "cpu=5", paused(6, ALL_DAY)),
    "second_out": ("i1", "cpu=5", paused(2, ALL_DAY)),
    "half": ("i1", "cpu=5", {"hours": (1, 5)}),
    "all": ("i1", "cpu=10", {"hours": (10, 12)}),
    "sliced": ("j1", "cpu=10", paused(12, ALL_DAY)),
    "sliced_too": ("j1", "cpu=10", paused(12, ALL_DAY)),
}


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    estate = Estate(tmp_path_factory.mktemp("placement"), "on_demand")
    estate.hardware["classes"] |= {"a100": BOX | {"gpu_model": "A100"}, "shards": BOX | {"sharing": {"replicas": 8}}}
    estate.nodes = [f"c1,{rack}{n},box,lab,2026-01-01,,," for rack in "abcdefghij" for n in (1, 2, 3, 4)]
    estate.nodes += [f"c1,{name},{name},lab,2026-01-01,,," for name in ("a100", "shards")]
    rows = enumerate(JOBS.items())
    use_slurm(
        estate, *(job(n, name, **{"hours": ALL_DAY} | more, tres=has, nodes=on) for n, (name, (on, has, more)) in rows)
    )
    estate.run()
    yield estate
    estate.release()


def on_nodes(estate, resource):
    return held(estate, resource, by="namespace || ' ' || node")


def test_gpus_are_placed_where_the_other_jobs_leave_room(day):
    cards = {"five a1": 4, "five a2": 1, "three a2": 3, "lasting c1": 4, "lasting c2": 1, "brief c2": 3 * 2 / 24}
    cards |= {"left b1": 4, "left b2": 1, "middle b2": 3, "middle b3": 1, "right b3": 3, "right b4": 1, "last b4": 3}
    cards |= {"typed d1": 4, "typed a100": 1, "whole e1": 4, "whole shards": 1, "sharded shards": 3, "preempted g1": 1}
    assert on_nodes(day, "gpu") == near({name: count * 24 for name, count in cards.items()})


@pytest.mark.parametrize(("resource", "size"), [("cpu", 10), ("ram", 100)])
def test_so_are_cores_and_memory(day, resource, size):
    found = on_nodes(day, resource)
    assert [found[name] / 24 for name in ("five a1", "five a2", "three a2")] == near([size, size * 0.3, size * 0.7])


def test_a_suspended_job_gives_up_its_cores_and_keeps_its_memory(day):
    cores = {"preempted": 120, "preempting": 120, "stopped_whole": 20 * 8, "small": 2, "sliced": 120, "sliced_too": 120}
    cores |= {"first_out": 5 * 18, "second_out": 5 * 22, "half": 5 * 4, "all": 10 * 2}
    found = held(day, "cpu")
    assert {name: found[name] for name in cores} == near(cores)
    assert held(day, "ram")["preempted"] == near(240)


def test_only_jobs_that_really_share_cores_are_scaled_down(day):
    assert set(day.findings("over_committed")) == {"c1/f1/cpu", "c1/f2/cpu"}
    assert [held(day, "cpu")[name] for name in ("oversubscribed", "as_well")] == near([240, 240])


def test_on_a_cluster_that_is_packed_at_random_each_job_holds_its_total(estate):
    random, nodes, jobs, expected = Random(1), range(30), [], Counter()
    estate.nodes = [f"c1,n{node},box,lab,2026-01-01,,," for node in nodes]
    for hours in ((0, 1.5), (1.5, 3), (3, 3.25)):
        free = dict.fromkeys(nodes, 10)
        while free:
            hosts = random.sample(sorted(free), min(random.randint(1, 3), len(free)))
            parts = {node: random.randint(1, free[node]) for node in hosts}
            free = {node: left for node, cores in free.items() if (left := cores - parts.get(node, 0))}
            name, cores = f"team{len(jobs)}", sum(parts.values())
            jobs.append(job(len(jobs), name, hours, f"cpu={cores}", ",".join(f"n{node}" for node in hosts)))
            expected[name] = cores * (hours[1] - hours[0])
    use_slurm(estate, *jobs)
    assert held(estate.run(), "cpu") == near(dict(expected))


@pytest.mark.parametrize("has_both_files", [True, False])
def test_a_suspension_counts_once_over_the_days_of_a_run(estate, has_both_files):
    """Each run lasts from noon to noon. The last has no job in its place, so it is taken to have stopped at its end."""
    estate.nodes = [f"c1,n{node},box,lab,2026-01-01,,," for node in (1, 2, 3, 4)]
    names = {"n1": "early", "n2": "late", "n3": "at_midnight", "n4": "by_hand"}
    runs = [job(node[1], name, tres="cpu=10", nodes=node, **paused(6, (12, 36))) for node, name in names.items()]
    spans = {"n1": (14, 20), "n2": (26, 32), "n3": (22, 28)}
    early, late, midnight = (job(f"1{node[1]}", "urgent", span, "cpu=4", node) for node, span in spans.items())
    use_slurm(estate, *runs, early, midnight)
    if has_both_files:
        estate.put(f"sacct/{NEXT_DAY}.txt", sacct(*runs, late, midnight))
    query = "select namespace, sum(hours) from workload_cost where resource = 'cpu' and day = '{}' group by 1"
    estate.run(*[DAY, NEXT_DAY][: 1 + has_both_files])
    first = {"early": 60, "late": 120, "at_midnight": 100, "by_hand": 120, "urgent": 4 * 8}
    assert dict(estate.sql(query.format(DAY))) == near(first)
    if has_both_files:
        second = {"early": 120, "late": 60, "at_midnight": 80, "by_hand": 60, "urgent": 4 * 10}
        assert dict(estate.sql(query.format(NEXT_DAY))) == near(second)


def test_an_export_without_the_column_shows_a_suspension_by_its_elapsed_time(estate):
    columns = "JobID|JobIDRaw|Account|State|Submit|Start|End|ElapsedRaw|NodeList|AllocTRES"
    use_slurm(estate, job(1, tres="cpu=10", **paused(4, (0, 10))), job(2, "bio", (2, 6), "cpu=10"), columns=columns)
    assert held(estate.run(), "cpu") == near({"physics": 60, "bio": 40})


def test_an_overrun_is_a_runaway_only_if_no_division_of_the_other_jobs_leaves_it_room(estate):
    """Each job that is named for a rack had a limit of 2 hours, and its record says 9."""
    estate.nodes = [f"c1,{rack}{n},box,lab,2026-01-01,,," for rack in "abcde" for n in (1, 2)]
    late = {"a": ("a2", 3), "b": ("b[1-2]", 5), "c": ("c2", 3), "d": ("d2", 3), "e": ("e1", 1)}
    jobs = [
        job(n, name, (0, 9), f"cpu=4,gres/gpu={cards}", nodes, TimelimitRaw=120)
        for n, (name, (nodes, cards)) in enumerate(late.items(), 1)
    ]
    others = [("a[1-2]", 5), ("b2", 3), ("c[1-2]", 6), ("d[1-2]", 4), ("d1", 2)]
    jobs += [job(n, "other", (4, 9), f"cpu=2,gres/gpu={cards}", nodes) for n, (nodes, cards) in enumerate(others, 10)]
    use_slurm(estate, *jobs, job(20, "preempted", tres="cpu=10", nodes="e1", **paused(9, (0, 12))))
    # With the others, the racks a and b hold 8 of their 8 cards, and c and d would hold 9.
    cards = {"a": 3 * 9, "b": 5 * 9, "c": 3 * 2, "d": 3 * 2, "e": 9, "other": 20 * 5}
    assert held(estate.run(), "gpu") == near(cards)
    assert set(estate.findings("runaway_job")) == {"c1/3", "c1/4"}
