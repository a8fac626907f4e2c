"""One requested GPU in physical cards, under each scheme and either Kubernetes source."""

import pytest

from tests.support.estate import near
from tests.support.gpus import BothSources

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

GPU = "nvidia.com/gpu"
MIG = "nvidia.com/mig-1g.10gb"
WATTS = "DCGM_FI_DEV_POWER_USAGE"


def pick(values, *names):
    return [values[name] for name in names]


def nvidia(**labels):
    return {f"nvidia.com/gpu.{key}": value for key, value in labels.items()}


def test_resources_of_a_fixed_size(estate):
    cluster = BothSources(estate)
    # The node, its capacity, its labels, its class, and the cards that one of its first resource takes.
    cases = [
        ("whole", {GPU: 4, "rdma/hca": 64, "nvidia.com/hostdev": 8, "nvidia.com/roce_gdr": 8}, {}, {}, 1),
        ("product", {"nvidia.com/GH100_H100_SXM5_80GB": 4}, {}, {}, 1),
        ("amd", {"amd.com/gpu": 4}, {}, {}, 1),
        ("gaudi", {"habana.ai/gaudi": 4}, {}, {}, 1),
        ("unlabelled", {GPU: 16}, {}, {}, 1 / 4),
        ("stale-label", {GPU: 32}, nvidia(product="L4-SHARED", count=4, replicas=4), {}, 1 / 8),
        ("unshared", {GPU: 4}, nvidia(product="L4", count=4, replicas=4), {}, 1),
        ("rounded-up", {GPU: 14}, {}, {}, 1 / 4),
        ("renamed", {f"{GPU}.shared": 15, GPU: 1}, {}, {}, 1 / 5),
        ("partitions", {"amd.com/gpu": 32}, {}, {}, 1 / 8),
        ("single", {GPU: 12}, nvidia(product="A100-MIG-2g.20gb", count=12, replicas=1), {}, 2 / 7),
        ("single-sliced", {GPU: 56}, nvidia(product="A100-MIG-1g.10gb", count=28, replicas=1), {}, 1 / 14),
        ("single-unlabelled", {GPU: 12}, {}, {}, 2 / 7),
        ("mixed", {MIG: 14, GPU: 2}, {}, {}, 1 / 7),
        ("a30", {"nvidia.com/mig-2g.12gb": 8}, {}, {"gpu_model": "A30"}, 2 / 4),
        ("new-card", {MIG: 12, GPU: 1}, {}, {}, 1 / 4),
        ("by-class", {GPU: 8}, {}, {"sharing": {"replicas": 2}}, 1 / 2),
        ("beyond-class", {GPU: 16}, {}, {"sharing": {"replicas": 2}}, None),
        ("stated", {"amd.com/cpx_nps4": 32}, {}, {"gpu_resources": {"amd.com/cpx_nps4": 0.125}}, 1 / 8),
        ("restated", {GPU: 8}, nvidia(replicas=4), {"gpu_resources": {GPU: 0.5}}, 1 / 2),
        ("any-name", {"example.com/Widget": 2}, {}, {"gpu_resources": {"example.com/Widget": 2}}, 2),
    ]
    for name, capacity, labels, of_class, _ in cases:
        cluster.node(name, capacity, labels, **of_class)
        cluster.pod(name, name, dict.fromkeys(capacity if name == "whole" else list(capacity)[:1], 1))
    for card in range(4):
        for number in range(3):
            cluster.dcgm("single-unlabelled", card, GPU_I_ID=str(number), GPU_I_PROFILE="2g.20gb", modelName="A100")
    estate.run()
    assert cluster.by_workload() == near({name: 24 * cards for name, *_, cards in cases if cards}, 2e-6)
    assert cluster.unobserved() == {"beyond-class": 96}
    assert {name for name, is_estimated in cluster.by_workload("is_estimated::int").items() if is_estimated} == {
        *("unlabelled", "stale-label", "rounded-up", "renamed", "partitions", "single-sliced"),
        *("by-class", "stated", "restated"),
    }
    # 14 of 16 replicas are 3.5 cards, and 16 halves are 8.
    assert set(estate.sql("select code, node, hours from sharing_problem")) == {
        ("gpu_count_differs", "rounded-up", 12),
        ("gpu_count_differs", "beyond-class", 96),
        ("mig_slices_assumed", "new-card", 6),
    }


def test_what_cannot_be_sized_is_unobserved(estate):
    cluster = BothSources(estate)
    for name in ("unknown", "no-gpu", "too-few"):
        cluster.node(name, {GPU: 8 if name == "too-few" else 4})
    estate.hardware["classes"]["no-gpu"]["gpu_resources"] = {"example.com/gpu-licence": 0}
    cluster.pod("sized", "unknown", {GPU: 1})
    cluster.pod("unsized", "unknown", {"amd.com/cpx_nps4": 1}, hours=(0, 6))
    cluster.pod("licensed", "no-gpu", {"example.com/gpu-licence": 1, "example.com/input": 1, GPU: 1})
    for card in range(8):
        cluster.dcgm("too-few", card)
    cluster.node("any-name", {"example.com/big": 4})
    cluster.pod("vm", "any-name", {"example.com/big": 1, "devices.kubevirt.io/kvm": 1})
    cluster.node("two-names", {GPU: 2, "example.com/big": 2})
    cluster.pod("beside", "two-names", {"example.com/big": 2}, hours=(0, 3))
    # Its cards come to six, and no label says whether the whole ones or the instances are replicas.
    cluster.node("hidden-replicas", {GPU: 2, MIG: 28}, gpu_model="A100")
    cluster.pod("instance", "hidden-replicas", {MIG: 1}, hours=(0, 5))
    cluster.node("offers-nothing")
    cluster.pod("networked", "offers-nothing", {"rdma/hca": 1})
    estate.run()
    assert cluster.by_workload() == {"sized": 24, "licensed": 24}
    assert cluster.unobserved() == {
        "unknown": 3 * 6,
        "any-name": 96,
        "offers-nothing": 96,
        "two-names": 4 * 3,
        "hidden-replicas": 4 * 5,
        "too-few": 96,
    }
    assert estate.findings("gpu_unsized")["c1/unknown"] == 18
    assert "{example.com/big: CARDS}" in estate.one("select message from findings where subject = 'c1/any-name'")
    assert "{amd.com/cpx_nps4: CARDS}" in estate.one(
        "select max(message) from findings where subject = 'c2/unknown' and code = 'gpu_unsized'"
    )
    assert cluster.findings("gpu_count_differs") == {"too-few": 96, "two-names": 48}


def test_fractions_of_kai_and_runai(estate):
    cluster = BothSources(estate)

    def reserve(node, group=None, namespace="kai-resource-reservation", number=0):
        labels = {"runai_gpu_group": group} if group else {}
        cluster.pod(f"gpu-reservation-{node}-{number}", node, {GPU: 1}, namespace=namespace, labels=labels)

    def user(name, node, group=None, hours=(0, 24), **notes):
        cluster.pod(name, node, annotations=notes, hours=hours, labels={"runai_gpu_group": group} if group else {})

    for name in ("halves", "several", "runai", "hidden", "half-hidden", "uncounted", "no-memory", "wrong", "returns"):
        cluster.node(name, {GPU: 4})
        reserve(name, name if name in ("halves", "half-hidden") else None)
    cluster.node("memory", {GPU: 4}, nvidia(memory=40960))
    cluster.node("by-name", {GPU: 4}, gpu_model="A100 80GB")
    reserve("memory", namespace="runai-reservation")
    reserve("by-name", "g", namespace="renamed")
    reserve("several", number=1)
    reserve("uncounted", number=1)
    user("half", "halves", "halves", gpu_fraction="0.5")
    user("quarter", "halves", "halves", (0, 12), gpu_fraction="0.25", note="private words")
    cluster.pod("whole", "halves", {GPU: 2}, annotations={"runai-allocated-gpus": "2"})
    user("several", "several", gpu_fraction="0.3", gpu_fraction_num_devices="2")
    user("granted", "runai", gpu_memory="1000", runai_allocated_gpus="0.35")
    user("waits", "runai", runai_allocated_gpus="0")
    user("memory", "memory", gpu_memory="10000")
    user("by-name", "by-name", "g", gpu_memory="8192")
    user("known", "half-hidden", "half-hidden", gpu_fraction="0.25")
    user("unknown", "half-hidden", "half-hidden", (0, 8))
    user("counted", "uncounted", gpu_fraction="0.5")
    user("no-memory", "no-memory", gpu_memory="10000")
    user("wrong", "wrong", gpu_fraction="NaN")
    user("returns", "returns", hours=(0, 12), gpu_fraction="0.5")
    user("returns", "returns", hours=(12, 24), gpu_fraction="0.1")
    # Under NvFractions each container asks for memory, and a card has 40 GiB.
    main, side = (f"nvidia.com/container.{name}.gpu-memory" for name in ("main", "side-car"))
    for name in ("new", "new-two", "unexported", "unlabelled", "labelled"):
        cluster.node(name, {GPU: 4}, nvidia(memory=40960))
        reserve(name, None if name in ("new", "unlabelled") else name)
        user(f"old-{name}", name, None if name in ("new", "unlabelled") else name, gpu_fraction="0.25")
    for name in ("new-two", "unexported"):
        reserve(name, f"{name}-2", number=1)
        user(f"other-{name}", name, f"{name}-2", gpu_fraction="0.5")
    user("request", "new", **{f"{main}.request": "10GiB", f"{main}.limit": "20Gi"})
    user("containers", "new", **{f"{main}.limit": "4096Mi", f"{side}.request": "4G"})
    user("two-cards", "new-two", gpu_fraction_num_devices="2", **{f"{main}.request": "20Gi"})
    user("unexported", "unexported", hours=(0, 8), gpu_fraction_num_devices="2")
    user("received", "unexported", hours=(8, 10), received_resource_type="Fraction")
    for name in ("unlabelled", "labelled"):
        user(f"bare-{name}", name, hours=(0, 6), received_resource_type="Regular")
    holder = {"exported_namespace": "kai-resource-reservation"}
    cluster.dcgm("halves", 0, 0.3, "gpu-reservation-halves-0", **holder)
    cluster.dcgm("halves", 0, 400, "gpu-reservation-halves-0", metric=WATTS, **holder)
    for card in (1, 2):
        cluster.dcgm("halves", card, 1, "whole")
    cluster.dcgm("halves", 3, 60, metric=WATTS)
    estate.run()
    # 10,000 of 40,960 MiB round up to 0.25.
    cards = {"half": 0.5, "quarter": 0.125, "whole": 2, "several": 0.6, "granted": 0.35, "memory": 0.25}
    cards |= {"by-name": 0.1, "known": 0.25, "counted": 0.5, "returns": 0.3}
    cards |= {f"old-{name}": 0.25 for name in ("new", "new-two", "unexported", "unlabelled", "labelled")}
    # 4,096 MiB and 4 GB are 7,911 MiB, which round up to 0.2.
    cards |= {"other-new-two": 0.5, "other-unexported": 0.5, "request": 0.25, "containers": 0.2, "two-cards": 1}
    assert cluster.by_workload() == near({name: 24 * one for name, one in cards.items()})
    assert cluster.unobserved() == near(
        {"hidden": 24, "half-hidden": 0.75 * 8, "uncounted": 24, "no-memory": 24, "wrong": 24}
        | {"unexported": 1.25 * 8 + 2, "unlabelled": 0.75 * 6}
    )
    assert cluster.says("gpu_unsized", "unlabelled", "runai-gpu-group")
    assert cluster.says("gpu_unsized", "hidden", "allowlist=pods=[gpu-fraction,")
    assert cluster.says("gpu_unsized", "no-memory", "nvidia.com/gpu.memory")
    assert cluster.says("gpu_unsized", "wrong", "no number")
    assert cluster.findings("gpu_size_assumed") == near({"by-name": 2.4})
    # The card's 0.3 is divided 2 : 1 while both run.
    assert pick(cluster.by_workload("used_hours"), "half", "quarter", "whole") == near([2.4 + 3.6, 1.2, 48])
    assert pick(cluster.by_workload("energy_kwh"), "half", "quarter") == near([4.8, 1.2])
    assert "private words" not in estate.stored_text()


def test_slices_of_hami_and_volcano(estate):
    cluster = BothSources(estate)

    def scheduled(pod, card, mib, cores, *, legacy=False):
        labels = {"node": "placed", "namespace": pod, "pod": pod, "container_index": "0", "device_uuid": card}
        names = ["hami_vgpu_memory_allocated_bytes", "hami_vgpu_core_allocated_ratio"]
        if legacy:
            labels = {"nodename": "placed", "podnamespace": pod, "podname": pod, "deviceuuid": card, "pod": "scheduler"}
            names = ["vGPUMemoryAllocated", "vGPUCoreAllocated"]
        for name, value in zip(names, (mib * 2**20, cores), strict=True):
            cluster.series(name, value, hours=(0, 20), **labels)

    memory, percent, cores = (f"{GPU}{name}" for name in ("mem", "mem-percentage", "cores"))
    number, vmemory, vcores = (f"volcano.sh/vgpu-{name}" for name in ("number", "memory", "cores"))
    cluster.node("hami", {GPU: 40}, nvidia(memory=40000))
    cluster.node("full", {GPU: 10}, nvidia(memory=40000), gpus=1)
    cluster.node("by-class", {GPU: 40}, sharing={"replicas": 10})
    for name in ("placed", "no-memory", "only-whole"):
        cluster.node(name, {GPU: 40})
    cluster.node("renamed", {GPU: 40}, nvidia(memory=40000))
    # In units of 10 MiB.
    cluster.node("volcano", {number: 40, vmemory: 4 * 8000, vcores: 400})
    pods = [
        ("memory", "hami", {GPU: 1, memory: 10000, cores: 10}, 0.25),
        ("cores", "hami", {GPU: 2, memory: 4000, cores: 30}, 0.6),
        ("percent", "hami", {GPU: 1, percent: 40}, 0.4),
        ("default", "hami", {GPU: 1, cores: 20}, 1),
        ("large", "full", {GPU: 1, memory: 36000}, (0.9 / 1.5 + 0.9) / 2),
        ("tenth", "by-class", {GPU: 1, memory: 20000}, 0.1),
        ("first", "placed", {GPU: 1, memory: 7}, 0.75 / 1.25),
        ("second", "placed", {GPU: 1, memory: 7}, 0.5 / 1.25),
        ("two-cards", "placed", {GPU: 2, memory: 7}, 0.4),
        ("oldest", "placed", {GPU: 1, memory: 7}, 0.3),
        ("only-whole", "only-whole", {GPU: 1}, 1),
        ("volcano", "volcano", {number: 2, vmemory: 2000, vcores: 10}, 0.5),
        ("volcano-cores", "volcano", {number: 1, vmemory: 800, vcores: 60}, 0.6),
        ("volcano-default", "volcano", {number: 1}, 1),
    ]
    for name, node, requests, _ in pods:
        cluster.pod(name, node, requests)
    cluster.pod("busy", "full", {GPU: 1, memory: 4000, cores: 60}, hours=(0, 12))
    cluster.pod("no-memory", "no-memory", {GPU: 1, memory: 10000})
    cluster.pod("renamed", "renamed", {memory: 10000}, hours=(0, 6))
    for card in "abc":
        cluster.series("hami_gpu_memory_limit_bytes", 80000 * 2**20, node="placed", device_uuid=card)
    scheduled("first", "a", 60000, 0)
    scheduled("first", "a", 60000, 0, legacy=True)
    scheduled("second", "a", 8000, 50, legacy=True)
    oldest = {"nodename": "placed", "podnamespace": "oldest", "podname": "oldest", "deviceuuid": "c"}
    cluster.series("vGPUPodsDeviceAllocated", 8000 * 2**20, deviceusedcore="30", **oldest)
    for card in "bc":
        scheduled("two-cards", card, 16000, 0)
    estate.run()
    assert cluster.by_workload() == near({name: 24 * cards for name, *_, cards in pods} | {"busy": 12 * 0.6 / 1.5})
    assert cluster.unobserved() == {"no-memory": 24, "renamed": 4 * 6}
    assert cluster.says("gpu_unsized", "no-memory", "nvidia.com/gpumem")
    assert cluster.findings("gpu_size_assumed") == {"only-whole": 24}
    assert cluster.findings("over_committed") == cluster.findings("gpu_count_differs") == {}


def test_claims_of_dra(estate):
    cluster = BothSources(estate)

    def named(node, card, pod, value=0.5, hours=(0, 24), **labels):
        cluster.dcgm(node, card, value, pod, hours=hours, dra_claim_name="claim", **labels)

    def free(node, *cards, hours=(0, 24)):
        for card in cards:
            cluster.dcgm(node, card, hours=hours)

    def claims(pod, node, name="gpu", **options):
        cluster.pod(pod, node, **options)
        claim = {"claim_name": name, "resourceclaim_name": f"{pod}-1", "hours": options.get("hours", (0, 24))}
        cluster.series("kube_pod_resourceclaim_info", 1, namespace=pod, pod=pod, **claim)

    for name in ("dra", "mig", "gap", "unnamed", "nameless", "stranger", "amd"):
        cluster.node(name)
    cluster.node("stated", gpu_resources={"dra/two-cards": 2, "dra/network": 0})
    cluster.node("plugin", {GPU: 4})
    cluster.pod("alone", "dra", hours=(0, 12))
    named("dra", 0, "alone", hours=(0, 12.5))
    named("dra", 0, "alone", hours=(0, 12.5), exported_container="sidecar")
    free("dra", 0, hours=(12.5, 24))
    for pod, hours in (("shares", (0, 24)), ("joins", (18, 24))):
        cluster.pod(pod, "dra", hours=hours)
        named("dra", 1, pod, 0.8, hours)
    cluster.pod("both-ways", "dra", {GPU: 1})
    named("dra", 2, "both-ways")
    free("dra", 3)
    claims("network", "dra", "nic")
    cluster.pod("instance", "mig")
    named("mig", 0, "instance", GPU_I_ID="1", GPU_I_PROFILE="3g.40gb", modelName="NVIDIA A100")
    cluster.pod("on-parent", "mig")
    named("mig", 1, "on-parent", dra_mig_profile="2g.20gb", dra_mig_device_uuid="MIG-1")
    free("mig", 2, 3)
    claims("interrupted", "gap")
    for hours in ((0, 6), (8.5, 24)):
        named("gap", 0, "interrupted", hours=hours)
        free("gap", 1, 2, 3, hours=hours)
    claims("unnamed", "unnamed", hours=(0, 6))
    free("unnamed", 0, 1, 2, 3)
    claims("nameless", "nameless")
    named("nameless", 0, "nameless", hours=(0, 21))
    free("nameless", 0, hours=(21, 24))
    named("stranger", 0, "stranger", hours=(0, 5))
    free("stranger", 0, hours=(5, 24))
    for node in ("nameless", "stranger"):
        free(node, 1, 2, 3)
    claims("amd", "amd")
    for card in range(4):
        cluster.amd("amd", card, "gpu_gfx_activity", 50 * (card == 0), None if card else "amd")
    claims("stated", "stated", "two-cards")
    claims("stated-network", "stated", "network")
    claims("plugin", "plugin", "imex", requests={GPU: 1})
    estate.run()
    hours = {"alone": 12, "shares": 18 + 3, "joins": 3, "both-ways": 24, "instance": 24 * 3 / 7}
    hours |= {"on-parent": 24 * 2 / 7, "interrupted": 21.5, "nameless": 21, "amd": 24, "stated": 48, "plugin": 24}
    assert cluster.by_workload() == near(hours)
    assert cluster.unobserved() == near({"gap": 4 * 2.5, "unnamed": 4 * 6, "nameless": 3, "stranger": 5})
    assert cluster.says("gpu_unsized", "unnamed", "gpu_resources: {dra/gpu: CARDS}")
    used = pick(cluster.by_workload("used_hours"), "alone", "shares", "joins", "both-ways", "amd")
    assert used == near([6, 21 * 0.8, 3 * 0.8, 12, 12])


def test_amds_exporter_and_holders_that_only_an_exporter_shows(estate):
    cluster = BothSources(estate)
    for name in ("plain", "prefixed"):
        cluster.node(name, {"amd.com/gpu": 4})
        cluster.pod(name, name, {"amd.com/gpu": 1})
    cluster.amd("plain", 0, "gpu_gfx_activity", 25, "plain")
    cluster.amd("plain", 0, "gpu_energy_consumed", lambda at: at % 10**6 * 500 * 10**6, "plain", hours=(0, 24.1))
    cluster.amd("prefixed", 0, "amd_gpu_gfx_activity", 75, "prefixed", serial_number="N/A", job_user="alice")
    cluster.amd("prefixed", 0, "amd_gpu_package_power", 250, "prefixed", serial_number="N/A")
    cluster.node("radeon", {"amd.com/gpu": 4})
    cluster.pod("radeon", "radeon", {"amd.com/gpu": 1})
    cluster.amd("radeon", 0, "gpu_gfx_activity", 50, "radeon")
    cluster.amd("radeon", 0, "amd_gpu_average_package_power", 200, "radeon")
    cluster.node("partitions", {"amd.com/gpu": 8}, gpus=1)
    cluster.pod("partitions", "partitions", {"amd.com/gpu": 4})
    cluster.node("uncounted", {"example.com/licence": 1})
    cluster.pod("uncounted", "uncounted", {"amd.com/gpu": 1}, hours=(0, 3))
    for node in ("partitions", "uncounted"):
        for part, (activity, watts) in enumerate([(20, 400), (0, 0)]):
            labels = {"gpu_partition_id": str(part), "gpu_compute_partition_type": "cpx"}
            cluster.amd(node, 0, "gpu_gfx_activity", activity, **labels, hours=(0, 3 if node == "uncounted" else 24))
            cluster.amd(node, 0, "gpu_power_usage", watts, **labels)
    cluster.node("own-name", {GPU: 4})
    cluster.pod("own-name", "own-name", {"example.com/card": 1}, hours=(0, 5))
    cluster.dcgm("own-name", 0, 0, "own-name", hours=(0, 5.5))
    cluster.node("vm", {"nvidia.com/NVIDIA_A10-4Q": 12, "nvidia.com/NVIDIA_A10-12Q": 4})
    cluster.pod("vm", "vm", {"nvidia.com/NVIDIA_A10-4Q": 1}, hours=(0, 2))
    estate.run()
    assert cluster.by_workload() == near({"plain": 24, "prefixed": 24, "radeon": 24, "partitions": 12})
    assert cluster.by_workload("used_hours") == near({"plain": 6, "prefixed": 18, "radeon": 12, "partitions": 4.8})
    assert cluster.by_workload("energy_kwh") == near({"plain": 12, "prefixed": 6, "radeon": 4.8, "partitions": 4.8})
    assert cluster.unobserved() == near({"uncounted": 4 * 3, "own-name": 5, "vm": 4 * 2})
    assert "alice" not in estate.stored_text()
