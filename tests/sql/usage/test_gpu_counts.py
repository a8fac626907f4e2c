"""Cards that the class, the labels or the requests do not account for, under either Kubernetes source."""

import pytest

from tests.sql.usage.test_gpu_schemes import GPU, MIG, nvidia
from tests.support.estate import BOX, near
from tests.support.gpus import BothSources
from tests.support.kubernetes import scraped_node, scraped_pod

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

NO_GPUS = {"gpus": 0, "split": {"cpu": 1, "ram": 1}}
MILLI = "example.com/gpu-milli"


def test_gpus_on_a_node_whose_class_has_none(estate):
    cluster = BothSources(estate)
    harmless = {"rdma/hca": 8, "intel.com/sriov_netdevice": 8, "nvidia.com/hostdev": 8, "hugepages-2Mi": 9}
    held = {"milli": {MILLI: 4000}, "npu": {"huawei.com/Ascend910": 8}, "big": {"example.com/big": 4}}
    for name, devices in (held | {"harmless": harmless}).items():
        cluster.node(name, devices, **NO_GPUS)
        cluster.pod(name, name, devices)
    cluster.node("offered", {MILLI: 4000}, **NO_GPUS)
    cluster.node("unused", {"example.com/big": 4}, **NO_GPUS)
    cluster.node("labelled", labels=nvidia(product="L4"), **NO_GPUS)
    cluster.node("exported", **NO_GPUS)
    cluster.dcgm("exported", 0)
    cluster.node("answered", {MILLI: 4000}, nvidia(product="L4"), gpu_resources={MILLI: 0}, **NO_GPUS)
    cluster.node("mended", {MILLI: 4000}, gpu_resources={MILLI: 0.001})
    for name in ("answered", "mended"):
        cluster.pod(name, name, {MILLI: 2000})
    estate.run()
    unpriced = {"milli", "npu", "offered", "labelled", "exported"}
    assert cluster.findings("resource_not_priced") == near(dict.fromkeys(unpriced, 144), 1e-4)
    assert estate.sql("select node from holding intersect select node from unpriced_gpu") == [("big",)]
    assert estate.teams()["__unobserved__"] == near(2 * 5 * 144, 1e-4)
    assert cluster.says("resource_not_priced", "milli", "gpu_resources: {example.com/gpu_milli: 0}")
    assert set(cluster.findings("device_unknown", "1")) == {"big"}
    assert cluster.by_workload() == {"mended": 48}
    with_cpus_only = "select distinct node from reported_node where gpus = 0 and not has_gpus"
    assert set(estate.sql(with_cpus_only)) == {("harmless",), ("answered",)}


def test_a_node_that_offers_more_gpus_than_its_class_has_cards(estate):
    cluster = BothSources(estate)
    # Each class has 4 cards. The node's capacity and labels, the cards that its exporter shows, and one GPU in cards.
    cases = {
        "labelled": (8, nvidia(product="H100", count=8, replicas=1), 0, 1),
        "exported": (8, {}, 8, 1),
        "one-failed": (7, {}, 8, 1),
        "shared-too": (32, nvidia(product="L4-SHARED", count=8, replicas=4), 0, 1 / 4),
        "nothing-says": (8, {}, 0, None),
        "uneven": (6, {}, 0, None),
        "perhaps-hami": (40, nvidia(product="L4", count=4, replicas=1), 4, None),
        "tenths": (40, nvidia(product="L4-SHARED", count=4, replicas=10), 0, 1 / 10),
        "sliced": (8, nvidia(product="L4-SHARED", count=4, replicas=2), 0, 1 / 2),
        "sliced-exported": (8, {}, 4, 1 / 2),
        "with-display": (16, {}, 5, 1 / 4),
        "too-many": (4, nvidia(product="L4-SHARED", count=1, replicas=4), 0, 1 / 4),
    }
    for name, (offered, labels, cards, _) in cases.items():
        cluster.node(name, {GPU: offered}, labels)
        cluster.pod(name, name, {GPU: 2}, hours=(0, 6))
        for card in range(cards):
            cluster.dcgm(name, card)
    cluster.dcgm("labelled", 0, 0, "labelled", hours=(0, 6))
    estate.run()
    too_few = dict.fromkeys(["labelled", "exported", "one-failed", "shared-too"], 96)
    sized = {name: 12 * each for name, (*_, each) in cases.items() if each}
    assert cluster.by_workload() == near({name: sized[name] for name in sized.keys() - too_few})
    assert cluster.unobserved() == dict.fromkeys(["nothing-says", "uneven", "perhaps-hami"], 4 * 6) | too_few
    assert cluster.says("gpu_unsized", "nothing-says", "set its `sharing`")
    assert cluster.findings("resource_not_priced") == near(dict.fromkeys(too_few, 144))
    assert cluster.findings("gpu_count_differs") == too_few | {"too-many": 72}
    # Nobody paid for the quiet card of a pod there.
    assert estate.sql("select node from idle_period") == []
    for name in too_few:
        estate.hardware["classes"][name]["gpus"] = 8
    estate.run(offline=True)
    assert cluster.by_workload() == near(sized)
    assert estate.sql("select distinct node from idle_period") == [("labelled",)]


def test_network_cards_under_a_gpu_makers_domain_are_no_gpus(estate):
    cluster = BothSources(estate)
    names = ["resibp24s0", "ibp12s0", "ens1f0np0", "enp3s0f1", "cx7_p0", "switch_p1", "swnetwork"]
    ports = dict.fromkeys([*(f"nvidia.com/{name}" for name in names), "networking.gke.io.networks/gpu-nic0.IP"], 1)
    cluster.node("storage", ports, **NO_GPUS)
    cluster.node("trainer", {GPU: 4} | ports)
    cluster.pod("trainer", "trainer", {GPU: 2} | ports)
    cluster.node("renamed", {"nvidia.com/p4": 2, "nvidia.com/a10": 2})
    cluster.pod("renamed", "renamed", {"nvidia.com/p4": 1, "nvidia.com/a10": 2})
    estate.run()
    assert cluster.by_workload() == near({"trainer": 2 * 24, "renamed": 3 * 24})
    assert cluster.unobserved() == cluster.findings("resource_not_priced") == {}


def test_cards_that_are_added_within_a_day_stop_a_close_once_pods_need_them(estate):
    for node in ("needed", "spare"):
        for hours, count in (((0, 12), 4), ((12, 24), 8)):
            labels = {"nvidia_com_gpu_product": "H100", "nvidia_com_gpu_count": str(count)}
            scraped_node(estate, node, labels=labels, capacity={GPU: count}, hours=hours)
        scraped_pod(estate, node, node=node, gpus=4)
    scraped_pod(estate, "new", node="needed", gpus=4, hours=(12, 24))
    estate.nodes = ["c1,needed,grown,lab,2026-01-01,,,", "c1,spare,box,lab,2026-01-01,,,"]
    estate.hardware["classes"]["grown"] = BOX
    hours = "select workload, sum(hours) from workload_cost where resource = 'gpu' group by 1"
    assert estate.run().findings("resource_not_priced") == near({"c1/needed/gpu": 144})
    assert dict(estate.sql(hours)) == near({"spare": 96})
    estate.hardware["classes"]["grown"] = BOX | {"gpus": 8}
    assert dict(estate.run(offline=True).sql(hours)) == near({"spare": 96, "needed": 96, "new": 48})


def test_replicas_of_mig_instances_without_the_labels_of_their_profile(estate):
    cluster = BothSources(estate)
    large, third = "nvidia.com/mig-1g.20gb", "nvidia.com/mig-3g.40gb"
    listed = nvidia(product="NVIDIA-H100-80GB-HBM3", count=4, replicas=1, memory=81559)
    listed["nvidia.com/mig.strategy"] = "mixed"
    # The node's capacity, and the cards that one of its first resource takes.
    cases = {
        "one-card": ({MIG: 14, GPU: 3}, 1 / 14),
        "all-cards": ({MIG: 112}, 1 / 28),
        "renamed": ({f"{MIG}.shared": 21, GPU: 3}, 1 / 21),
        "by-memory": ({large: 12, GPU: 3}, 1 / 21),
        "exported": ({MIG: 6, GPU: 3}, 1 / 14),
        "all-labels": ({MIG: 6, GPU: 3}, 1 / 14),
        "unshared": ({MIG: 14, GPU: 2}, 1 / 7),
        "unfilled": ({MIG: 3, GPU: 3}, 1 / 7),
        "two-profiles": ({MIG: 8, third: 2, GPU: 3}, None),
    }
    for name, (capacity, _) in cases.items():
        cluster.node(name, capacity, listed | ({f"{MIG}.count": 3} if name == "all-labels" else {}))
        cluster.pod(name, name, {next(iter(capacity)): 1})
    cluster.pod("whole", "two-profiles", {GPU: 1})
    for number in range(3):
        cluster.dcgm("exported", 0, GPU_I_ID=str(number), GPU_I_PROFILE="1g.10gb")
        cluster.dcgm("exported", number + 1)
    # One card is partitioned at half past noon, so that hour shows both layouts.
    cluster.node("changed", {"example.com/other": 1}, listed)
    for resource, amount, hours in (("gpu", 4, (0, 12.5)), ("gpu", 3, (12.5, 24)), ("mig_1g_10gb", 7, (12.5, 24))):
        cluster.series(
            "kube_node_status_capacity", amount, node="changed", resource=f"nvidia_com_{resource}", hours=hours
        )
    cluster.pod("changed", "changed", {MIG: 1}, hours=(12, 19))
    estate.run()
    sized = {name: 24 * each for name, (_, each) in cases.items() if each}
    assert cluster.by_workload() == near(sized | {"whole": 24, "changed": 1}, 2e-6)
    assert cluster.unobserved() == {"two-profiles": 72}
    assert set(cluster.findings("gpu_size_assumed")) == {"one-card", "all-cards", "renamed", "by-memory"}
    assert cluster.findings("resource_not_priced") == {}
    assert set(cluster.findings("gpu_count_differs")) <= {"changed"}


def test_busy_cards_without_a_holder_and_claims_that_nothing_names(estate):
    cluster = BothSources(estate)
    for name in ("beside-quiet", "nameless", "noise"):
        cluster.node(name, {GPU: 4})
        cluster.pod(name, name, {GPU: 1})
    cluster.dcgm("beside-quiet", 0, 0, "beside-quiet")
    cluster.dcgm("beside-quiet", 1, 0.3, hours=(0, 6))
    cluster.dcgm("beside-quiet", 1, 0, hours=(6, 24))
    for card, activity in enumerate((0.2, 0.2, 0.2, 0)):
        cluster.dcgm("nameless", card, activity)
    cluster.dcgm("noise", 0, 1, "noise")
    cluster.dcgm("noise", 1, 0.02)
    cluster.dcgm("noise", 2, lambda second: int(second % 3600 == 0))
    # Two replicas may be on two cards, and not on three.
    cluster.node("sliced", {GPU: 16}, nvidia(product="L4-SHARED", count=4, replicas=4))
    cluster.pod("sliced", "sliced", {GPU: 2})
    for card in range(3):
        cluster.dcgm("sliced", card, lambda second, card=card: int(card < 2 or second < 7200))
    # It offers nothing, and neither kube-state-metrics nor the exporter knows of claims.
    cluster.node("dra")
    for card in range(4):
        cluster.dcgm("dra", card)
    estate.run()
    assert cluster.unobserved() == near({"beside-quiet": 6, "nameless": 48, "sliced": 2, "dra": 96})
    assert cluster.says("gpu_unsized", "nameless", "outside the scheduler")
    assert cluster.says("gpu_unsized", "dra", "resourceslices")
