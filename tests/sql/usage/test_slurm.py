"""What Slurm's jobs hold and cost. A node costs 144 a day: 4 GPUs at 1 an hour, 10 cores at 0.1 and 100 GiB at 0.01."""

import copy

import pytest

from tests.support.estate import BOX, DAY, Estate, moment, near
from tests.support.kubernetes import scraped_node, scraped_pod
from tests.support.slurm import COLUMNS, held, job, sacct, sacctmgr, use_slurm

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range, pytest.mark.xdist_group("slurm")]

ONE = "cpu=1,gres/gpu=1,mem=1G"


def at(hour):
    return int(moment(hour).timestamp())


def run(number, hours, tres=ONE, **columns):
    return {"number": number, "hours": hours, "tres": tres} | columns


# An account for each case, with its runs, its card-hours and its core-hours. It has a node of its own name, unless
# a run names others. sacct was asked at 06:00 on the next day.
CASES = {
    "manual": ([run(1, (0, 12), "cpu=5,gres/gpu=2,mem=50G")], 24, 60),
    "steps": ([run(2, (0, 3)), run("2.batch", (0, 3)), run("2.extern", (0, 3)), run("2.0", (1, 2))], 3, 3),
    "typed": ([run(3, (0, 2), "cpu=1,gres/gpu:h100=2,gres/gpu=2,gres/gpumem=80G,gres/gpuutil=90,mem=1G")], 4, 2),
    "types_only": ([run(4, (0, 2), "cpu=1,gres/gpu:h100=2,gres/gpu:a100=1,mem=1G")], 6, 2),
    "partly_typed": ([run(5, (0, 2), "cpu=1,gres/gpu:h100=1,gres/gpu=3,mem=1G")], 6, 2),
    "mig": (
        [
            run(6, (0, 7), "cpu=1,gres/gpu:a100_3g.20gb=1,gres/gpu=1,mem=1G"),
            run(7, (0, 7), "cpu=1,gres/gpu:nvidia_h100_80gb_hbm3_1g.10gb=2,gres/gpu=3,mem=1G"),
        ],
        3 + 2 + 7,
        14,
    ),
    "named_mig": ([run(8, (0, 8), "cpu=1,gres/gpu:small=2,gres/gpu=2,mem=1G")], 2 * 0.25 * 8, 8),
    "shards": (
        [run(9, (0, 8), "cpu=1,gres/shard=3,mem=1G"), run(10, (0, 4), "cpu=1,gres/shard:h100=2,gres/shard=2,mem=1G")],
        3 / 8 * 8 + 2 / 8 * 4,
        12,
    ),
    "whole_beside_shards": ([run(11, (0, 5), nodes="shards")], 5, 5),
    "mps": ([run(12, (0, 10), "cpu=1,gres/mps=30,mem=1G")], 3, 10),
    "unsized_shards": ([run(13, (0, 6), "cpu=1,gres/shard=1,mem=1G")], 0, 6),
    "array": (
        [
            run("20_0", (0, 1), JobIDRaw=21),
            run("20_1", (0, 2), JobIDRaw=20),
            run("20_[2-9%2]", (0, 0), "", JobIDRaw=22, State="PENDING", Start="Unknown", nodes="None assigned"),
        ],
        3,
        3,
    ),
    "requeued": ([run(30, (1, 3), State="REQUEUED"), run(30, (4, 5), State="NODE_FAIL"), run(30, (8, 12))], 7, 7),
    "heterogeneous": (
        [run("40+0", (0, 3), JobIDRaw=40), run("40+1", (0, 3), "cpu=4,gres/gpu=2,mem=1G", JobIDRaw=41)],
        9,
        15,
    ),
    # The second row keeps the job's start. Only its Submit says that it shrank at 02:00.
    "resized": (
        [
            run(50, (0, 2), "cpu=4,gres/gpu=4,mem=2G,node=2", State="RESIZING", nodes="resized,w1"),
            run(50, (0, 5), "cpu=2,gres/gpu=2,mem=1G,node=1", Submit=at(2)),
        ],
        4 * 2 + 2 * 3,
        4 * 2 + 2 * 3,
    ),
    "suspended": ([run(60, (0, 10), ElapsedRaw=4 * 3600, Suspended="06:00:00", TimelimitRaw=240)], 10, 4),
    "still_suspended": (
        [run(61, (20, 21), State="SUSPENDED", End="Unknown", Suspended="09:00:00", TimelimitRaw=90)],
        4,
        1,
    ),
    "running": ([run(62, (18, 30), State="RUNNING")], 6, 6),
    "runaway": ([run(70, (-20, 30), State="RUNNING", TimelimitRaw=25 * 60)], 5, 5),
    "old_runaway": ([run(71, (-9000, 30), State="RUNNING")], 0, 0),
    "overrun": ([run(72, (0, 2.5), State="TIMEOUT", TimelimitRaw=120)], 2.5, 2.5),
    "long_overrun": ([run(74, (0, 20), TimelimitRaw=120)], 20, 20),
    "lost_with_its_controller": ([run(75, (0, 20), State="NODE_FAIL", TimelimitRaw=120)], 2, 2),
    # Another job had all the cards from 10:00, so this one cannot have run until 20:00.
    "ended_too_late": ([run(76, (0, 20), TimelimitRaw=120)], 2, 2),
    "in_its_place": ([run(77, (10, 14), "cpu=1,gres/gpu=4,mem=1G", nodes="ended_too_late")], 16, 4),
    "unlimited": ([run(73, (-200, 30), State="RUNNING", TimelimitRaw="UNLIMITED")], 24, 24),
    "clipped": ([run(80, (-5, 1.5)), run(81, (23.75, 28)), run(82, (-3, 0)), run(83, (24, 25))], 1.75, 1.75),
    "failed": ([run(84, (0, 1), State="FAILED"), run(85, (1, 2), State="CANCELLED by 4242")], 2, 2),
    "never_ran": (
        [
            run(86, (0, 9), "", State="CANCELLED by 4242", Start="None", nodes="None assigned"),
            run(87, (3, 3), "", State="FAILED", nodes="None assigned"),
        ],
        0,
        0,
    ),
    "wide": ([run(90, (0, 2), "cpu=9,gres/gpu=6,mem=30G,node=3", nodes="w[08-10]")], 12, 18),
    "with_cpu_node": ([run(91, (0, 2), "cpu=4,gres/gpu=3,mem=2G,node=2", nodes="with_cpu_node,cpu1")], 6, 8),
    "cpu_only": ([run(92, (0, 2), "cpu=3,mem=1G")], 0, 6),
    "short_name": ([run(93, (0, 2), nodes="Long")], 2, 2),
    "no_tres": ([run(94, (0, 3), "")], 0, 0),
}
# An account's job of one hour and one card, with the team that it must get.
OWNERS = [
    ("optics", {}, "lasers"),
    ("theory", {}, "faculty"),
    ("science", {}, "faculty"),
    ("vision", {}, "vision"),
    ("vision", {"Partition": "debug"}, "support"),
    ("vision", {"QOS": "urgent"}, "oncall"),
    ("vision", {"WCKey": "*grant-7"}, "grants"),
    ("theory", {"QOS": "urgent"}, "faculty"),
    # The tree lacks this account, which may lie below science.
    ("newcomer", {}, "__unobserved__"),
    ("", {}, "__unowned__"),
]
RULES = [
    {"team": "lasers", "account": "opt*"},
    {"team": "faculty", "account": "science"},
    # A later rule loses, however near its account is.
    {"team": "never", "account": "physics"},
    {"team": "support", "partition": "debug"},
    {"team": "oncall", "labels": {"qos": "urgent"}},
    {"team": "grants", "wckey": "grant-*"},
]
CLASSES = {
    "named_mig": {"gpu_resources": {"gres/gpu:small": 0.25}},
    "shards": {"sharing": {"replicas": 8}},
    "mps": {"gpu_resources": {"gres/mps": 0.01}},
    "cpu1": {"gpus": 0, "split": {"cpu": 1, "ram": 1}},
}


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    estate = Estate(tmp_path_factory.mktemp("slurm"), "on_demand")
    nodes = [*CASES, "w1", "w08", "w09", "w10", "cpu1", "long.hpc.example", "owned"]
    estate.hardware["classes"] |= {name: copy.deepcopy(BOX) | more for name, more in CLASSES.items()}
    estate.nodes = [f"c1,{node},{node if node in CLASSES else 'box'},lab,2026-01-01,,," for node in nodes]
    estate.settings["teams"] = {"rules": RULES}
    jobs = [job(**{"account": name, "nodes": name} | one) for name, (runs, *_) in CASES.items() for one in runs]
    jobs += [job(100 + n, name, (n, n + 1), ONE, "owned", **more) for n, (name, more, _) in enumerate(OWNERS)]
    jobs = [one | {"JobName": "CANARY-job", "User": "CANARY-user"} for one in jobs]
    use_slurm(estate, *jobs, columns=f"User|JobName|{COLUMNS}", account_files="accounts.txt")
    parents = dict.fromkeys([*CASES, "science", "vision"], "root")
    tree = sacctmgr(**parents, physics="science", optics="physics", theory="physics")
    estate.put("accounts.txt", tree.replace("alice", "CANARY-user"))
    estate.run()
    estate.held = {resource: held(estate, resource) for resource in ("gpu", "cpu")}
    yield estate
    estate.release()


def messages(estate, code):
    return dict(estate.sql(f"select subject, message from findings where code = '{code}'"))


def spare(estate, resource="gpu"):
    """Each node's unobserved hours, where it has any."""
    query = f"select node, sum(unobserved_hours) as hours from resource_hour where resource = '{resource}'"
    return dict(estate.sql(f"{query} group by 1 having hours > 0"))


@pytest.mark.parametrize("account", CASES)
def test_hours_held(day, account):
    assert (day.held["gpu"].get(account, 0), day.held["cpu"].get(account, 0)) == near(CASES[account][1:])


def test_the_manuals_job_costs_36(day):
    assert day.teams()["manual"] == near(24 + 6 + 6)


def test_a_job_is_divided_evenly_over_its_nodes(day):
    rows = day.sql("select node, resource, held from pod_holding where node in ('w08', 'w09', 'w10')")
    each = {"gpu": 2 * 2, "cpu": 3 * 2, "ram": 10 * 2}
    assert sorted(rows) == sorted((node, *one) for node in ("w08", "w09", "w10") for one in each.items())


def test_a_job_takes_no_more_of_a_node_than_that_has(estate):
    estate.hardware["classes"]["small"] = BOX | {"gpus": 1, "cpu_cores": 2}
    estate.nodes.append("c1,n2,small,lab,2026-01-01,,,")
    use_slurm(estate, job(1, hours=(0, 1), tres="cpu=12,gres/gpu=5,mem=40G", nodes="n[1-2]"))
    found = dict(estate.run().sql("select node || ' ' || resource, held from pod_holding"))
    assert found == near({"n1 gpu": 4, "n2 gpu": 1, "n1 cpu": 10, "n2 cpu": 2, "n1 ram": 20, "n2 ram": 20})


def test_the_tasks_of_an_array_and_the_parts_of_a_job_are_one_workload(day):
    rows = day.sql(
        "select distinct namespace, workload from workload_cost where namespace in ('array', 'heterogeneous')"
    )
    assert sorted(rows) == [("array", "20"), ("heterogeneous", "40")]


def test_a_team_comes_from_the_first_rule_for_the_account_or_an_ancestor_else_the_account(day):
    teams = dict(day.sql("select distinct workload, team from workload_cost"))
    assert [teams[str(100 + n)] for n in range(len(OWNERS))] == [team for *_, team in OWNERS]
    assert list(messages(day, "account_tree_missing")) == ["c1"]


def test_a_runaway_is_a_finding(day):
    found = messages(day, "runaway_job")
    assert set(found) == {"c1/70", "c1/71", "c1/75", "c1/76"}
    assert "19.00 hours" in found["c1/70"]
    assert "24.00 hours" in found["c1/71"]
    assert (
        "over a week with no known limit, and may be runaways: 1, such as job 73"
        in (messages(day, "slurm_time_guessed")["c1"])
    )


def test_what_a_job_may_have_held_is_unobserved(day):
    runaways = {"runaway": 19, "old_runaway": 24, "lost_with_its_controller": 18}
    assert spare(day) == runaways | {"ended_too_late": 18 - 4, "unsized_shards": 4 * 6, "no_tres": 4 * 3}
    assert spare(day, "cpu") == runaways | {"ended_too_late": 18, "no_tres": 10 * 3}
    assert day.findings("gpu_unsized") == near({"c1/unsized_shards": 24})
    # A runaway's core and GiB cost 0.11 an hour, and a node 6.
    assert day.findings("slurm_gap") == near({"c1": 75 + 79 * 0.11 + 3 * 6})
    assert "job 94" in messages(day, "slurm_job_unsized")["c1"]
    assert not day.findings("slurm_gpus_untracked")


def test_no_name_of_a_job_or_user_is_stored(day):
    stored = day.stored_text()
    assert "grant-7" in stored
    assert "CANARY" not in stored
    assert "by 4242" not in stored


def add_slurm_cluster(estate, name, text, nodes=("n1",), **settings):
    estate.settings["clusters"].append({"name": name, "slurm": {"files": f"{name}/{{date}}*"} | settings})
    estate.nodes += [f"{name},{node},{node if node in CLASSES else 'box'},lab,2026-01-01,,," for node in nodes]
    if text is not None:
        estate.put(f"{name}/{DAY}.txt", text)


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """A cluster for each way in which an answer can fall short."""
    estate = Estate(tmp_path_factory.mktemp("sites"), "on_demand")
    estate.settings["clusters"], estate.nodes = [], []
    estate.hardware["classes"]["shards"] = BOX | CLASSES["shards"]
    plain = "cpu=2,mem=1G"
    add_slurm_cluster(estate, "idle", sacct())
    add_slurm_cluster(estate, "missing", None)
    add_slurm_cluster(estate, "misfiled", sacct(job(1, hours=(-100, -90))))
    add_slurm_cluster(estate, "early", sacct(job(1, hours=(6, 18), State="RUNNING")))
    add_slurm_cluster(estate, "untracked", sacct(job(1, hours=(0, 6), tres=plain)), ["n1", "n2"])
    add_slurm_cluster(estate, "vouched", sacct(job(1, hours=(0, 6), tres=plain)), gpus_tracked=True)
    jobs = job(1, tres=f"{plain},gres/gpu:a100=1"), job(2, tres=plain), job(3, hours=(0, 5), tres=plain, nodes="n2")
    add_slurm_cluster(estate, "one_type", sacct(*jobs), ["n1", "n2"])
    jobs = job(1), job(2, hours=(0, 2), tres=plain, nodes="shards")
    add_slurm_cluster(estate, "no_shards", sacct(*jobs), ["n1", "shards"])
    # 09:00 to 21:00 in Tokyo is the first half of the UTC day.
    times = {"Start": f"{DAY}T09:00:00", "End": f"{DAY}T21:00:00", "JobName": "a|b"}
    export = sacct(
        job(1, **times), job("1.batch", **times), columns="JobID|JobName|Account|Start|End|NodeList|AllocTRES"
    )
    add_slurm_cluster(estate, "export", export, timezone="Asia/Tokyo")
    add_slurm_cluster(estate, "no_zone", export)
    # Madrid's day ends at 23:00 UTC, so the last hour's job is only in the next file.
    for name, day, start, end in (("a", 2, "T10:00:00", "T11:00:00"), ("b", 3, "T00:15:00", "T03:00:00")):
        times = {"Submit": f"2026-03-0{day}{start}", "Start": f"2026-03-0{day}{start}", "End": f"2026-03-0{day}{end}"}
        estate.put(f"madrid/2026-03-0{day}.txt", sacct(job(day, name, **times)))
    add_slurm_cluster(estate, "madrid", None, timezone="Europe/Madrid")
    add_slurm_cluster(estate, "madrid_alone", (estate.root / f"madrid/{DAY}.txt").read_text(), timezone="Europe/Madrid")
    reruns = job(1, hours=(0, 1), State="PREEMPTED"), job(1, hours=(2, 4)), job("1.batch", hours=(2, 4))
    add_slurm_cluster(estate, "with_reruns", sacct(*reruns))
    # One partition's file was saved at 10:00, and another's after the day.
    add_slurm_cluster(estate, "vanished", sacct(job(1, hours=(0, 10), State="RUNNING")))
    estate.put(f"vanished/{DAY}-other.txt", sacct(job(2, hours=(0, 1))))
    add_slurm_cluster(estate, "no_nodes", sacct(job(1, hours=(0, 3), nodes="")))
    estate.run()
    rows = "select cluster, node, sum(held_hours), sum(unobserved_hours) from resource_hour where resource = 'gpu'"
    estate.cards = {f"{cluster}/{node}": tuple(hours) for cluster, node, *hours in estate.sql(f"{rows} group by all")}
    estate.codes = estate.sql(
        "select split_part(subject, '/', 1), code from findings where code ~ 'slurm.*|gpu_unsized'"
    )
    yield estate
    estate.release()


@pytest.mark.parametrize(
    ("cluster", "cards", "codes"),
    [
        ("idle", {"n1": (0, 0)}, {"slurm_no_jobs"}),
        ("missing", {"n1": (0, 96)}, {"slurm_gap"}),
        ("misfiled", {"n1": (0, 96)}, {"slurm_gap"}),
        ("early", {"n1": (24, 4 * 6)}, {"slurm_gap"}),
        ("untracked", {"n1": (0, 4 * 6), "n2": (0, 0)}, {"slurm_gpus_untracked", "gpu_unsized"}),
        ("vouched", {"n1": (0, 0)}, set()),
        ("one_type", {"n1": (12, 0), "n2": (0, 4 * 5)}, {"slurm_gpus_untracked", "gpu_unsized"}),
        ("no_shards", {"n1": (24, 0), "shards": (0, 4 * 2)}, {"slurm_gpus_untracked", "gpu_unsized"}),
        ("export", {"n1": (24, 72)}, {"slurm_export_incomplete", "slurm_gap"}),
        ("with_reruns", {"n1": (2 * 3, 0)}, set()),
        ("no_zone", {"n1": (24, 72)}, {"slurm_export_incomplete", "slurm_gap", "slurm_zone_assumed"}),
        ("madrid_alone", {"n1": (2, 4)}, {"slurm_export_incomplete", "slurm_gap"}),
        ("vanished", {"n1": (2 * 10 + 2, 2 * 14)}, {"slurm_time_guessed", "slurm_gap"}),
        ("no_nodes", {"n1": (0, 2 * 3)}, {"slurm_job_unsized", "slurm_gap"}),
        ("madrid", {"n1": (2 * 1.75, 0)}, set()),
    ],
)
def test_card_hours_held_and_unobserved_and_the_findings(sites, cluster, cards, codes):
    assert {node: sites.cards[f"{cluster}/{node}"] for node in cards} == cards
    assert {code for name, code in sites.codes if name == cluster} == codes


def test_local_times_are_placed_by_the_zone(sites):
    rows = "select cluster, min(started_ms) / 1000 from container where cluster in ('export', 'no_zone') group by 1"
    assert dict(sites.sql(rows)) == {"export": at(0), "no_zone": at(9)}


@pytest.mark.parametrize("source", ["opencost", "prometheus"])
def test_jobs_replace_the_pods_in_which_slurm_runs(estate, source):
    pod = estate.pod if source == "opencost" else lambda name, **held: scraped_pod(estate, name, **held)
    estate.nodes = [f"c1,n{number},box,lab,2026-01-01,,," for number in (1, 2, 3, 4)]
    slinky = {"app_kubernetes_io_name": "slurmd", "nodeset_slinky_slurm_net_pod_hostname": "h100-0"}
    whole = {"gpus": 4, "cores": 10, "ram": 100, "team": "platform"}
    # Slinky's worker moves at noon, and Soperator's has no job.
    pod("slurm-worker-h100-0", node="n1", hours=range(12) if source == "opencost" else (0, 12), labels=slinky, **whole)
    pod(
        "slurm-worker-h100-0",
        node="n2",
        hours=range(12, 24) if source == "opencost" else (12, 24),
        labels=slinky,
        **whole,
    )
    pod("worker-0", node="n3", labels={"slurm_nebius_ai_worker": "true"}, **whole)
    pod("bridged", node="n4", gpus=1, team="platform", labels={"scheduler_slinky_slurm_net_slurm_jobid": "3"})
    pod("notebook", node="n4", gpus=1, team="web")
    for node in ("n1", "n2", "n3", "n4") if source == "prometheus" else ():
        scraped_node(estate, node)
    jobs = (
        job(1, hours=(2, 5), nodes="h100-0"),
        job(2, hours=(13, 20), nodes="h100-0"),
        job(3, "bio", (0, 24), ONE, "n4"),
    )
    use_slurm(estate, *jobs, with_pods=True)
    if source == "prometheus":
        estate.cluster["holdings"] = source
    estate.run()
    rows = estate.sql(
        "select node, namespace, held from pod_holding join pod_identity using (pod_key) where resource = 'gpu'"
    )
    assert sorted(rows) == [("n1", "physics", 6), ("n2", "physics", 14), ("n4", "bio", 24), ("n4", "notebook", 24)]
    assert held(estate, "cpu") == {"physics": 50, "bio": 24}
    assert not spare(estate)
    assert not estate.findings("cards_read_twice")


def test_machines_that_may_be_read_twice_stop_a_close_unless_only_a_short_name_says_so(estate):
    estate.nodes.append("c1,gpu1.lab.example,box,lab,2026-01-01,,,")
    estate.pod("train", gpus=1)
    add_slurm_cluster(estate, "hpc", sacct(job(1)), ["n1", "gpu1.lab.example"])
    found = estate.run().sql("select subject, code, severity from findings where code ~ 'cards.*|node_name.*'")
    assert sorted(found) == [
        ("hpc/gpu1.lab.example", "cards_read_twice", "error"),
        ("hpc/n1", "node_name_shared", "warning"),
    ]
