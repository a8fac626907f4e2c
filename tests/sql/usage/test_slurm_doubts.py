"""Where Slurm's records and the settings leave a job's cards, price or team open. A card costs 1 an hour."""

from datetime import date

import pytest

from tests.support.estate import BOX, DAY, NEXT_DAY, near
from tests.support.slurm import held, job, sacct, sacctmgr, use_slurm

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

NO_GPUS = BOX | {"gpus": 0, "split": {"cpu": 1, "ram": 1}}


def add_nodes(estate, **classes):
    estate.hardware["classes"] |= classes
    estate.nodes = [f"c1,{name},{name},lab,2026-01-01,,," for name in classes]


def jobs_on(**tres):
    """An hour on each node, in an account of the node's name."""
    return [job(n, node, (0, 1), f"cpu=1,mem=1G,{gres}", node) for n, (node, gres) in enumerate(tres.items(), 1)]


def test_accelerators_under_another_gres_are_charged_or_held_aside(estate):
    add_nodes(estate, npu=BOX, stated=BOX | {"gpu_resources": {"gres/big": 0.5}}, unsized=BOX, gpu=BOX)
    jobs = jobs_on(
        npu="gres/npu=3,gres/npu:910b=3,gres/tmpdisk=2T",
        stated="gres/big=4",
        unsized="gres/vnpu=2",
        gpu="gres/gpu=1,gres/gpumem=80,gres/cuda=1",
    )
    use_slurm(estate, *jobs, job(9, "cores", (5, 6), "cpu=1,mem=1G,gres/nvme=1", "npu"))
    assert held(estate.run(), "gpu") == {"npu": 3, "stated": 2, "gpu": 1}
    assert estate.sql("select node, hours from spare_capacity where kind = 'Unobserved'") == [("unsized", 4)]


def test_accelerators_beside_a_gpu_count_unless_they_describe_it(estate):
    stated = BOX | {"gpu_resources": {"gres/big": 0.5, "gres/a100": 1}}
    add_nodes(estate, npu=BOX, stated=stated, unsized=BOX, other=BOX, few=BOX)
    jobs = jobs_on(
        npu="gres/gpu=1,gres/npu=2",
        stated="gres/gpu=1,gres/a100=1,gres/big=2",
        unsized="gres/gpu=1,gres/vnpu=2",
        other="gres/gpu=1,gres/gpu_cc=80,gres/gpu-mem=40,gres/nvme=1,gres/fast=1",
        few="gres/gpu=4,gres/npu=2",
    )
    use_slurm(estate, *jobs)
    assert held(estate.run(), "gpu") == near({"npu": 3, "stated": 2, "unsized": 1, "other": 1, "few": 0})
    unobserved = "select node, hours from spare_capacity where kind = 'Unobserved' and resource = 'gpu' order by 1"
    assert estate.sql(unobserved) == [("few", 4 * 24), ("unsized", 3)]
    assert set(estate.findings("resource_not_priced")) == {"c1/few/gpu"}


def test_cards_that_a_class_lacks_stop_a_close(estate):
    add_nodes(estate, **dict.fromkeys(["gpu", "npu", "big", "disk", "n2"], NO_GPUS), n1=BOX, few=BOX)
    jobs = jobs_on(gpu="gres/gpu=2", npu="gres/npu=2", big="gres/big=1", disk="gres/nvme=1", few="gres/gpu=8")
    use_slurm(estate, *jobs, job(9, tres="cpu=2,mem=2G,gres/gpu=8", nodes="n[1-2]"))
    aside = {f"c1/{node}/gpu": 144 for node in ("gpu", "npu", "few", "n1", "n2")}
    assert estate.run().findings("resource_not_priced") == near(aside)
    assert set(estate.teams()) == {"big", "disk", "__idle__", "__unobserved__"}
    assert set(estate.findings("device_unknown")) == {"c1/big"}


def test_jobs_that_together_have_more_cards_than_the_class_are_not_scaled_down(estate):
    add_nodes(estate, few=BOX, full=BOX, shared=BOX | {"gpu_resources": {"gres/gpu": 0.5}})
    spans = {"few": [(0, 6), (0, 6)], "full": [(0, 5.5), (5.49, 6)], "shared": [(0, 6), (0, 6)]}
    runs = [(node, span) for node, both in spans.items() for span in both]
    use_slurm(estate, *(job(n, node, span, "cpu=1,gres/gpu=4", node) for n, (node, span) in enumerate(runs, 1)))
    assert estate.run().findings("resource_not_priced") == near({"c1/few/gpu": 144})
    assert held(estate, "gpu") == near({"few": 0, "full": 24, "shared": 24}, 1e-5)
    estate.hardware["classes"]["few"] = BOX | {"gpus": 8}
    assert held(estate.run(offline=True), "gpu")["few"] == near(2 * 4 * 6)


def test_jobs_that_share_a_whole_node_are_scaled_down(estate):
    use_slurm(estate, *(job(n, name, (0, 6), "cpu=10,gres/gpu=4") for n, name in enumerate(["a", "b"], 1)))
    assert held(estate.run(), "gpu") == near({"a": 2 * 6, "b": 2 * 6})
    assert estate.findings("resource_not_priced") == {}


def test_a_job_is_an_estimate_where_its_division_is_open_and_its_nodes_differ_in_price(estate):
    add_nodes(estate, n1=BOX, n2=BOX, n3=BOX | {"capex": {"all": 288 * 3650}})
    use_slurm(
        estate,
        job(1, "alike", (0, 1), "cpu=2,gres/gpu=2", "n[1-2]"),
        job(2, "unlike", (1, 2), "cpu=20,gres/gpu=2", "n[2-3]"),
        job(3, "full", (2, 3), "cpu=20,gres/gpu=8", "n[2-3]"),
    )
    found = estate.run().sql("select namespace, resource, sum(cost) from workload_cost where is_estimated group by all")
    assert found == [("unlike", "gpu", near(1 + 2))]


FACULTY = {"team": "faculty", "account": "science"}
ASIDE = "__unobserved__"


def team_costs(estate):
    return {team: cost for team, cost in estate.teams().items() if team != "__idle__"}


@pytest.mark.parametrize(
    ("rules", "tree", "team"),
    [
        # Science runs a job on the next day, so it looks like any account of a flat list.
        ([FACULTY], None, "optics"),
        ([FACULTY], {"science": "root", "optics": "science"}, "faculty"),
        ([FACULTY | {"account": "Science"}], {"science": "root", "optics": "science"}, "faculty"),
        ([FACULTY], {"science": "root", "physics": "science"}, ASIDE),
        ([FACULTY], {"science": "root"}, "optics"),
        ([{"team": "arts", "account": "arts"}, {"team": "ops", "partition": "gpu"}], None, ASIDE),
        ([{"team": "ops", "partition": "gpu"}, {"team": "arts", "account": "arts"}], None, "ops"),
        ([{"team": "arts", "account": "arts", "qos": "urgent"}], None, "optics"),
        ([{"team": "arts", "account": "arts"}, {"team": "lasers", "account": "optics"}], None, "lasers"),
    ],
)
def test_a_job_on_a_day_without_a_tree_goes_by_the_rest_of_the_month(estate, rules, tree, team):
    estate.settings["teams"] = {"rules": rules}
    use_slurm(estate, job(1, "optics"))
    use_slurm(estate, job(2, "science", day=NEXT_DAY), day=NEXT_DAY)
    if tree:
        estate.put(f"sacct/{NEXT_DAY}-accounts.txt", sacctmgr(**tree))
    estate.run(DAY, NEXT_DAY)
    assert estate.sql("select team, sum(cost) from workload_cost where workload = '1' group by 1") == [(team, near(36))]
    found = estate.sql(f"select code, amount from findings where severity = 'error' and day = '{DAY}'")
    assert found == [("account_rule_unmatched", near(36))] * (team == ASIDE)


@pytest.mark.parametrize(("today", "team"), [(date(2026, 3, 31), "optics"), (date(2026, 4, 1), ASIDE)])
def test_until_a_month_ends_the_one_before_shows_that_a_rules_account_runs_jobs(estate, monkeypatch, today, team):
    monkeypatch.setattr("finops.stages.inputs.account_inputs.today", lambda: today)
    estate.settings |= {"teams": {"rules": [FACULTY]}, "start": "2026-02-28"}
    use_slurm(estate, job(1, "optics"))
    use_slurm(estate, job(2, "science", day="2026-02-28"), day="2026-02-28")
    assert estate.run("2026-02-28", DAY).sql("select team from pod_owner where workload = '1'") == [(team,)]


@pytest.mark.parametrize(
    ("settings", "place"),
    [
        ({"policy": {"shared": [{"name": "p", "pods": {"account": "ops"}}]}}, "policy.shared[p].pods"),
        ({"models": [{"name": "m", "pods": {"account": "ops"}, "requests": {"model": "m"}}]}, "models[m].pods"),
    ],
)
def test_a_job_that_may_be_below_the_account_of_a_pool_or_a_model_is_held_aside(estate, settings, place):
    estate.settings |= settings
    use_slurm(estate, job(1, "optics"))
    assert team_costs(estate.run()) == near({"optics": 36})
    estate.put(f"sacct/{DAY}-accounts.txt", sacctmgr(ops="root", backup="ops"))
    assert team_costs(estate.run()) == near({ASIDE: 36})
    assert estate.one("select message from findings where code = 'account_rule_unmatched'").startswith(place)


def test_a_job_that_is_held_aside_bears_no_idle_cost_and_may_have_used_a_reservation(estate):
    rules = [FACULTY, {"team": "b", "account": "b"}]
    estate.settings |= {
        "teams": {"rules": rules, "directory": {"faculty": {}, "b": {}}, "only_listed": True},
        "policy": {"idle": "proportional"},
        "reservations": [{"team": "faculty", "class": "box", "gpus": 2, "from": DAY}],
    }
    use_slurm(estate, job(1, "optics", (0, 24)), job(2, "b", (0, 24), "cpu=1,gres/gpu=1,mem=1G"))
    assert team_costs(estate.run(depth="settled")) == near({ASIDE: 72, "b": 72})


def add_twin(estate, node, *jobs):
    """A cluster `hpc` of one node, which c1 has too."""
    estate.settings["clusters"].append({"name": "hpc", "slurm": {"files": "sacct/{date}*"}})
    estate.nodes = [f"{cluster},{node},box,lab,2026-01-01,,," for cluster in ("c1", "hpc")]
    estate.put(f"sacct/{DAY}.txt", sacct(*jobs))


@pytest.mark.parametrize(
    ("node", "labels", "subject"),
    [
        ("n1.lab.example", {"slurm_nebius_ai_worker": "true"}, "hpc/n1.lab.example"),
        ("n1.lab.example", {}, "hpc/n1.lab.example"),
        ("n1", {"slurm_nebius_ai_worker": "true"}, "c1"),
    ],
)
def test_the_copy_of_a_machine_in_which_slurm_runs_is_held_aside(estate, node, labels, subject):
    add_twin(estate, node, job(1, nodes=node))
    estate.pod("worker", node=node, gpus=4, cores=10, ram=100, team="platform", labels=labels)
    assert estate.run().teams() == near({"physics": 36, "__idle__": 108, ASIDE: 144})
    assert estate.findings("cards_read_twice") == near({subject: 144})


def test_a_machine_that_jobs_and_pods_take_turns_on_is_idle_once(estate):
    add_twin(estate, "n1.lab.example", job(1, nodes="n1.lab.example"))
    estate.pod("train", node="n1.lab.example", gpus=3, hours=range(12, 24), team="web")
    assert estate.run().teams() == near({"physics": 36, "web": 36, "__idle__": 72, ASIDE: 144})


def test_a_pod_that_may_be_a_worker_is_held_aside_and_the_job_beside_it_pays_in_full(estate):
    estate.nodes.append("c1,n2,box,lab,2026-01-01,,,")
    estate.pod("unlabelled", gpus=3, team="platform")
    estate.pod("after", node="n2", gpus=4, hours=[0], minutes=(30, 60), team="web")
    use_slurm(estate, job(1), job(2, "bio", (0, 0.5), nodes="n2"), with_pods=True)
    # While the job has two of the four cards, the pod can have had only the other two.
    assert team_costs(estate.run()) == near({"physics": 36, "bio": 1.5, "web": 2, ASIDE: 2 * 12 + 3 * 12})
    assert estate.findings("cards_read_twice") == near({"c1/n1": 60})


def test_one_card_in_two_clusters_is_read_twice_whatever_its_node_is_called(estate):
    estate.settings["clusters"].append({"name": "hpc", "slurm": {"files": "sacct/{date}*"}})
    estate.nodes += [f"{name},box,lab,2026-01-01,,," for name in ("c1,n2", "hpc,g1", "hpc,n2")]
    estate.put(f"sacct/{DAY}.txt", sacct(job(1, nodes="g1")))
    estate.heartbeat()
    for cluster, node, card in [("c1", "n1", "a"), ("hpc", "g1", "a"), ("c1", "n2", "b"), ("hpc", "n2", "c")]:
        estate.dcgm(0, node=node, cluster=cluster, labels={"UUID": f"GPU-{card}"}, hours=(0, 1))
    found = estate.run().sql("select subject, code from findings where code ~ 'cards.*|node_name.*'")
    assert sorted(found) == [("hpc/g1", "cards_read_twice"), ("hpc/n2", "node_name_shared")]
