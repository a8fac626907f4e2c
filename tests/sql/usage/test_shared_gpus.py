"""Time-slicing, MPS and MIG, in physical card-hours."""

import pytest

from tests.support.estate import DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

REQUESTS = "kube_pod_container_resource_requests"


def label(estate, **labels):
    estate.node_labels["n1"] = {f"nvidia_com_{key}": str(value) for key, value in labels.items()}


def ask(estate, pod, resource, count=1, *, labels=None, **timing):
    holder = {"namespace": pod, "pod": pod, "container": "main", "node": "n1", "resource": resource}
    estate.metric(REQUESTS, holder | (labels or {}), count, **timing)


def instance(number, profile):
    return {"GPU_I_ID": str(number), "GPU_I_PROFILE": profile, "modelName": "NVIDIA A100-SXM4-80GB"}


@pytest.mark.parametrize(
    ("labels", "hours"),
    [
        ({"gpu_product": "H100", "gpu_replicas": 1, "mig_strategy": "single"}, 24),
        ({"gpu_product": "L4-SHARED", "gpu_replicas": 4, "gpu_sharing_strategy": "time-slicing"}, 6),
        ({"gpu_product": "L4-SHARED", "gpu_replicas": 8, "gpu_sharing_strategy": "mps"}, 3),
        ({"gpu_product": "A100-SXM4-80GB-MIG-3g.40gb", "mig_strategy": "single"}, 24 * 3 / 7),
        ({"gpu_product": "NVIDIA-A30-MIG-1g.6gb", "mig_strategy": "single"}, 6),
        ({"gpu_product": "H100-MIG-1g.10gb-SHARED", "gpu_replicas": 2}, 24 / 7 / 2),
    ],
)
def test_one_requested_gpu(estate, labels, hours):
    label(estate, **labels)
    estate.pod("job", gpus=1, team="a")
    assert estate.run().teams() == near({"a": hours, "__idle__": 144 - hours})


@pytest.mark.parametrize(("sharing", "hours"), [({"replicas": 2}, 12), ({"mig_profile": "2g.20gb"}, 48 / 7)])
def test_the_class_overrides_the_labels(estate, sharing, hours):
    label(estate, gpu_product="A100-MIG-1g.10gb-SHARED", gpu_replicas=8)
    estate.hardware["classes"]["box"]["sharing"] = sharing
    estate.pod("job", gpus=1)
    assert estate.run().gpu_hours("job")[0] == near(hours)
    assert estate.findings("resource_not_priced") == {}


def test_labels_come_from_the_nearest_hour_else_cards_are_whole(estate):
    label(estate, gpu_product="L4-SHARED", gpu_replicas=4)
    estate.pod("job", gpus=1)
    estate.write()
    assets = sorted((estate.root / f"in/c1/opencost/{DAY}").glob("assets-*"))
    for path in assets[1:]:
        path.unlink()
    assert estate.run(write=False).gpu_hours("job")[0] == 6
    assets[0].unlink()
    assert estate.run(write=False, replace_inputs=True).gpu_hours("job")[0] == 24
    assert estate.findings("sharing_unknown") == near({"c1/n1": 24})


def test_a_node_is_never_charged_for_more_cards_than_it_has(estate):
    for number in range(16):
        estate.pod(f"fraction-{number}", gpus=1, team="a")
    assert estate.run().teams() == near({"a": 96, "__idle__": 48})
    assert estate.findings("over_committed") == near({"c1/n1/gpu": 288})


def test_time_sliced_holders_share_the_nodes_activity_whoever_is_named(estate):
    label(estate, gpu_product="L4-SHARED", gpu_replicas=2)
    estate.pod("named", gpus=1)
    estate.pod("unnamed", gpus=3)
    for replica, pod in enumerate(["named", "unnamed"]):
        estate.dcgm(0.5, pod=pod, labels={"vgpu": str(replica)})
        estate.dcgm(400, pod=pod, labels={"vgpu": str(replica)}, metric="DCGM_FI_DEV_POWER_USAGE")
    for card in (1, 2):
        estate.dcgm(0, card=card)
    estate.run()
    # Three of four cards are read, and half a card is busy of the two that are held.
    assert estate.gpu_hours("named") == near((12, 3, 6, 3))
    assert estate.gpu_hours("unnamed") == near((36, 9, 18, 9))
    assert estate.one("select bool_and(is_estimated), sum(energy_kwh) from workload_cost") == (True, 4.8)


def test_mig_mixed_takes_requests_from_prometheus(estate):
    label(estate, gpu_product="A100", mig_strategy="mixed", mig_1g_10gb_replicas=1)
    estate.pod("small")
    estate.pod("large")
    estate.pod("whole", gpus=1)
    for copy in ("one", "two"):
        ask(estate, "small", "nvidia_com_mig_1g_10gb", labels={"instance": copy})
    ask(estate, "large", "nvidia_com_mig_3g_40gb")
    ask(estate, "whole", "nvidia_com_gpu")
    ask(estate, "pending", "nvidia_com_mig_3g_40gb")
    estate.dcgm(0.9)
    for number, (pod, profile) in enumerate([("small", "1g.10gb"), ("large", "3g.39gb")]):
        estate.dcgm(0.5, pod=pod, labels=instance(number, profile))
        estate.dcgm(700, pod=pod, labels=instance(number, profile), metric="DCGM_FI_DEV_POWER_USAGE")
    estate.run()
    assert estate.gpu_hours("small") == near((24 / 7, 12 / 7, 12 / 7, 0), 2e-6)
    assert estate.gpu_hours("large") == near((72 / 7, 36 / 7, 36 / 7, 0), 2e-6)
    assert estate.gpu_hours("whole") == (24, 0, 0, 24)
    assert dict(estate.sql("select workload, energy_kwh from workload_cost")) == {
        "small": 2.4,
        "large": 7.2,
        "whole": None,
    }
    assert estate.findings("mig_activity_uncertain") == near({"c1/n1": 48 / 7}, 2e-6)


def test_gpu_util_says_nothing_on_mig(estate):
    label(estate, gpu_product="A100-MIG-7g.80gb")
    estate.pod("job", gpus=1)
    estate.dcgm(0, pod="job", metric="DCGM_FI_DEV_GPU_UTIL", labels=instance(0, "7g.79gb"))
    assert estate.run().gpu_hours("job") == (24, 0, 0, 24)


@pytest.mark.parametrize(
    ("labels", "resource", "cards"),
    [
        ({"gpu_product": "L4", "gpu_replicas": 4}, "nvidia_com_gpu_shared", 2 / 4),
        (
            {"mig_strategy": "mixed", "gpu_replicas": 0, "mig_2g_20gb_replicas": 4},
            "nvidia_com_mig_2g_20gb",
            2 * 2 / 7 / 4,
        ),
    ],
)
def test_holders_that_opencost_misses_are_unobserved_without_prometheus(estate, labels, resource, cards):
    label(estate, **labels)
    estate.pod("job", team="a")
    ask(estate, "job", resource, 2, hours=(0, 18))
    assert estate.run().teams() == near({"a": 18 * cards, "__unobserved__": 24, "__idle__": 120 - 18 * cards})
    assert estate.findings("shared_gpu_unobserved") == near({"c1/n1": 24})
    assert estate.one("select is_estimated from workload_cost") is True


def test_a_node_in_use_whose_requests_alone_are_missing_is_unobserved(estate):
    label(estate, gpu_product="A100", mig_strategy="mixed")
    estate.pod("job")
    estate.dcgm(0.9, pod="job", labels=instance(0, "7g.80gb"))
    ask(estate, "other", "nvidia_com_gpu", labels={"node": "elsewhere"})
    assert estate.run().teams() == near({"__unobserved__": 96, "__idle__": 48})


@pytest.mark.parametrize("labels", [{"gpu_product": "L4"}, {"mig_strategy": "mixed"}])
def test_a_class_with_sharing_needs_no_prometheus(estate, labels):
    label(estate, **labels)
    estate.hardware["classes"]["box"]["sharing"] = {"replicas": 4}
    estate.heartbeat()
    assert estate.run().teams() == near({"__idle__": 144})
