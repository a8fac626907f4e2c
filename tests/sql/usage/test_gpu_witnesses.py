"""A card's readings against each other, and a node's offer against its class."""

import pytest

from tests.sql.usage.test_shared_gpus import ask, instance, label
from tests.support.estate import near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

UTIL, POWER, ENERGY = "DCGM_FI_DEV_GPU_UTIL", "DCGM_FI_DEV_POWER_USAGE", "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION"
H100 = {"modelName": "NVIDIA H100 80GB HBM3"}


@pytest.mark.parametrize(
    ("activity", "others", "unmeasured"),
    [
        (0, {UTIL: 100}, 24),
        (lambda second: 0.02 * (second % 600 == 0), {UTIL: 100}, 24),
        (0, {POWER: 650}, 24),
        (0, {UTIL: 0, POWER: 650}, 24),
        (1, {UTIL: 0, POWER: 70}, 24),
        (0, {ENERGY: 5000}, 24),
        (0, {UTIL: 0, POWER: 140}, 0),
        (0, {UTIL: lambda second: 100 * (second % 600 == 0)}, 0),
    ],
    ids=["util", "flicker", "power", "both stuck", "stuck high", "frozen", "idle", "blips"],
)
def test_activity_that_another_reading_contradicts_is_unmeasured(estate, activity, others, unmeasured):
    estate.pod("job", gpus=1)
    estate.dcgm(activity, pod="job", labels=H100)
    for metric, value in others.items():
        estate.dcgm(value, pod="job", metric=metric, labels=H100)
    assert estate.run().gpu_hours("job") == near((24, 0, 24 - unmeasured, unmeasured))
    assert estate.findings("gpu_readings_disagree") == ({"c1/n1": 24} if unmeasured and ENERGY not in others else {})


@pytest.mark.parametrize(("free_hours", "unmeasured"), [(24, 0), (0.5, 24)])
def test_power_that_free_cards_draw_too_contradicts_nothing(estate, free_hours, unmeasured):
    estate.pod("job", gpus=1)
    estate.dcgm(0, pod="job")
    estate.dcgm(350, pod="job", metric=POWER)
    estate.dcgm(350, card=1, metric=POWER, hours=(0, free_hours))
    assert estate.run().gpu_hours("job")[3] == unmeasured


def test_a_few_stuck_hours_get_no_advice_to_stop_or_to_shrink(estate):
    label(estate, gpu_product="H100-80GB")
    estate.pod("job", gpus=1)
    estate.dcgm(lambda second: 0 if second < 7200 else 0.11, pod="job")
    estate.dcgm(lambda second: 100 if second < 7200 else 11, pod="job", metric=UTIL)
    estate.dcgm(1024, pod="job", metric="DCGM_FI_DEV_FB_USED")
    assert estate.run().gpu_hours("job") == near((24, 22 * 0.11, 22 * 0.89, 2))
    assert estate.sql("select kind from waste") == []


@pytest.mark.parametrize(
    ("product", "offered", "of_class", "hours", "codes"),
    [
        ("NVIDIA-RTX-PRO-6000-Blackwell-Server-Edition", 16, {}, 6, None),
        ("NVIDIA-RTX-PRO-5000-Blackwell", 8, {}, 12, None),
        ("NVIDIA-H100-80GB-HBM3", 16, {}, 24 / 7, None),
        ("NVIDIA-X1", 28, {}, 24 / 7, None),
        ("NVIDIA-X1", 16, {}, 6, "mig_slices_assumed"),
        ("NVIDIA-X1", 12, {"mig_slices": 3}, 8, None),
        ("NVIDIA-A30", 28, {}, None, "gpu_count_differs resource_not_priced"),
    ],
)
def test_the_slices_of_a_card(estate, product, offered, of_class, hours, codes):
    label(estate, gpu_product=product, gpu_count=4, mig_strategy="mixed", mig_1g_24gb_count=offered)
    estate.hardware["classes"]["box"].update(of_class)
    estate.pod("job", team="a")
    ask(estate, "job", "nvidia_com_mig_1g_24gb")
    estate.dcgm(1, pod="job", labels=instance(3, "1g.24gb") | {"modelName": product})
    held = estate.run().sql("select hours, used_hours from holding where resource = 'gpu'")
    assert held == ([near((hours, hours))] if hours else [])
    assert estate.one("select string_agg(code, ' ' order by code) from findings") == codes


@pytest.mark.parametrize(
    ("labels", "sharing", "cards"),
    [
        ({"gpu_product": "H100", "gpu_count": 3}, None, 1),
        ({"gpu_product": "H100-MIG-1g.10gb", "gpu_count": 14}, None, 2),
        ({"gpu_product": "H100", "gpu_count": 4}, {"mig_profile": "1g.10gb"}, 4 - 4 / 7),
        ({"gpu_product": "L4-SHARED", "gpu_count": 4, "gpu_replicas": 4}, {"replicas": 8}, 2),
    ],
)
def test_a_node_whose_offer_does_not_come_to_its_classs_cards(estate, labels, sharing, cards):
    label(estate, **labels)
    estate.hardware["classes"]["box"]["sharing"] = sharing
    estate.heartbeat()
    assert estate.run().findings("gpu_count_differs") == near({"c1/n1": 24 * cards})


def test_only_the_partitioned_card_of_a_node_has_uncertain_activity(estate):
    label(estate, gpu_product="A100", mig_strategy="mixed")
    estate.pod("whole", gpus=1)
    estate.dcgm(0, pod="whole", card=1)
    for number, (pod, profile) in enumerate({"small": "1g.10gb", "large": "3g.40gb"}.items()):
        estate.pod(pod)
        ask(estate, pod, f"nvidia_com_mig_{profile.replace('.', '_')}")
        estate.dcgm(0.5, pod=pod, labels=instance(number, profile))
    assert estate.run().findings("mig_activity_uncertain") == near({"c1/n1": 24 * 4 / 7 / 2})
