"""Where Slurm's records and the settings leave a job's cards, price or team open. A card costs 1 an hour."""

import pytest

from tests.support.estate import BOX, DAY, NEXT_DAY, near
from tests.support.slurm import held, job, sacct, sacctmgr, use_slurm

pytestmark = pytest.mark.on_demand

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


def test_cards_that_a_class_lacks_stop_a_close(estate):
    add_nodes(estate, **dict.fromkeys(["gpu", "npu", "big", "disk", "n2"], NO_GPUS), n1=BOX, few=BOX)
    jobs = jobs_on(gpu="gres/gpu=2", npu="gres/npu=2", big="gres/big=1", disk="gres/nvme=1", few="gres/gpu=8")
    use_slurm(estate, *jobs, job(9, tres="cpu=2,mem=2G,gres/gpu=8", nodes="n[1-2]"))
    assert set(estate.run().findings("resource_not_priced")) == {
        f"c1/{node}/gpu" for node in ("gpu", "npu", "few", "n1")
    }
    assert set(estate.findings("device_unknown")) == {"c1/big"}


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


@pytest.mark.parametrize(
    ("account", "has_tree", "stops"), [("science", False, True), ("science", True, False), ("optics", False, False)]
)
def test_a_rule_that_may_be_for_an_unknown_ancestor_stops_a_close(estate, account, has_tree, stops):
    estate.settings["teams"] = {"rules": [{"team": "faculty", "account": account}]}
    use_slurm(estate, job(1))
    use_slurm(estate, job(2, day=NEXT_DAY), job(3, "optics", day=NEXT_DAY), day=NEXT_DAY)
    if has_tree:
        estate.put("accounts.txt", sacctmgr(science="root", physics="science", optics="physics"))
        estate.cluster["slurm"]["account_files"] = "accounts.txt"
    found = estate.run(DAY, NEXT_DAY).sql("select subject, code from findings where severity = 'error'")
    assert found == [("c1", "account_rule_unmatched")] * stops


def test_one_card_in_two_clusters_is_read_twice_whatever_its_node_is_called(estate):
    estate.settings["clusters"].append({"name": "hpc", "slurm": {"files": "sacct/{date}*"}})
    estate.nodes += [f"{name},box,lab,2026-01-01,,," for name in ("c1,n2", "hpc,g1", "hpc,n2")]
    estate.put(f"sacct/{DAY}.txt", sacct(job(1, nodes="g1")))
    estate.heartbeat()
    for cluster, node, card in [("c1", "n1", "a"), ("hpc", "g1", "a"), ("c1", "n2", "b"), ("hpc", "n2", "c")]:
        estate.dcgm(0, node=node, cluster=cluster, labels={"UUID": f"GPU-{card}"}, hours=(0, 1))
    found = estate.run().sql("select subject, code from findings where code ~ 'cards.*|node_name.*'")
    assert sorted(found) == [("hpc/g1", "cards_read_twice"), ("hpc/n2", "node_name_shared")]
