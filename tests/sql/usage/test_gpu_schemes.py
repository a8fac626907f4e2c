"""One requested GPU in physical cards, under each scheme and either Kubernetes source."""

import pytest

from tests.support.estate import near
from tests.support.gpus import GpuCluster, by_workload, messages, unobserved

pytestmark = pytest.mark.on_demand

GPU = "nvidia.com/gpu"
MIG = "nvidia.com/mig-1g.10gb"


@pytest.fixture(params=["opencost", "prometheus"])
def cluster(request, estate):
    return GpuCluster(estate, "c1", request.param)


def nvidia(**labels):
    return {f"nvidia.com/gpu.{key}": value for key, value in labels.items()}


def test_resources_of_a_fixed_size(estate, cluster):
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
        ("by-class", {GPU: 16}, {}, {"sharing": {"replicas": 2}}, 1 / 2),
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
    assert by_workload(estate) == near({name: 24 * cards for name, *_, cards in cases}, 2e-6)
    assert unobserved(estate) == {}
    assert {name for name, is_estimated in by_workload(estate, "is_estimated::int").items() if is_estimated} == {
        *("unlabelled", "stale-label", "rounded-up", "renamed", "partitions", "single-sliced"),
        *("by-class", "stated", "restated"),
    }
    # 14 of 16 replicas are 3.5 cards, and 16 halves are 8.
    assert set(estate.sql("select code, node, hours from sharing_problem")) == {
        ("gpu_count_differs", "rounded-up", 12),
        ("gpu_count_differs", "by-class", 96),
        ("mig_slices_assumed", "new-card", 6),
    }


def test_what_cannot_be_sized_is_unobserved(estate, cluster):
    for name in ("unknown", "no-gpu", "too-few"):
        cluster.node(name, {GPU: 8 if name == "too-few" else 4})
    estate.hardware["classes"]["no-gpu"]["gpu_resources"] = {"example.com/gpu-licence": 0}
    cluster.pod("sized", "unknown", {GPU: 1})
    cluster.pod("unsized", "unknown", {"amd.com/cpx_nps4": 1}, hours=(0, 6))
    cluster.pod("licensed", "no-gpu", {"example.com/gpu-licence": 1, "example.com/input": 1, GPU: 1})
    for card in range(8):
        cluster.dcgm("too-few", card)
    estate.run()
    assert by_workload(estate) == {"sized": 24, "licensed": 24}
    assert unobserved(estate) == {"unknown": 3 * 6}
    assert estate.findings("gpu_unsized") == {"c1/unknown": 18}
    assert "gpu_resources: {amd.com/cpx_nps4: CARDS}" in messages(estate, "gpu_unsized")["unknown"]
    assert estate.findings("gpu_count_differs") == {"c1/too-few": 96}
