"""GPU activity and energy from DCGM, as it is found."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.estate import near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

ENERGY = "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION"
UTIL = "DCGM_FI_DEV_GPU_UTIL"


def energy(estate):
    return dict(estate.sql("select workload, energy_kwh from workload_cost where resource = 'gpu'"))


def test_a_label_that_outlives_its_pod_is_cut_at_the_pods_end(estate):
    estate.pod("job", gpus=1, hours=[3], minutes=(0, 20))
    estate.heartbeat()
    estate.dcgm(lambda second: 0.8 if second < 1200 else 0, pod="job", hours=(3, 3 + 50 / 60))
    assert estate.run().gpu_hours("job") == near((1 / 3, 0.8 / 3, 0.2 / 3, 0))


@pytest.mark.parametrize("step", [15, 60])
def test_a_gap_is_unmeasured_after_two_scrape_intervals(estate, step):
    estate.pod("job", gpus=1)
    estate.dcgm(0.5, pod="job", hours=(0, 10), step=step)
    estate.dcgm(0.5, pod="job", hours=(12, 24), step=step)
    measured = 22 + step / 3600
    assert estate.run().gpu_hours("job") == near((24, measured / 2, measured / 2, 24 - measured))
    assert estate.one("select status, hours_seen from coverage where kind = 'prometheus'") == ("partial", 22)


def test_copies_of_a_device_count_once(estate):
    estate.pod("job", gpus=2)
    estate.dcgm(0.5, pod="job", labels={"prometheus_replica": "0"})
    estate.dcgm(0.5, pod="job", labels={"prometheus_replica": "1"}, hours=(7 / 3600, 24))
    estate.dcgm(0.5, pod="job", labels={"job": "second"})
    assert estate.run().gpu_hours("job") == near((48, 12, 12, 24))


def test_impossible_readings_are_dropped_and_high_ones_capped(estate):
    wild = {30: "NaN", 90: -1, 150: 808334905, 210: "+Inf", 270: 9223372036854775792}
    estate.pod("job", gpus=1)
    estate.dcgm(lambda second: wild.get(second, 1.29), pod="job")
    assert estate.run().gpu_hours("job") == near((24, 24, 0, 0))
    assert estate.one("select message from findings where code = 'impossible_readings'").startswith("5 DCGM samples")


def test_engine_activity_is_preferred_and_both_generations_are_read(estate):
    estate.pod("job", gpus=1)
    estate.dcgm(100, pod="job", metric=UTIL, hours=(0, 12))
    estate.dcgm(0.25, pod="job", hours=(0, 6))
    estate.dcgm(0.5, pod="job", metric="DCGM_FI_DEV_GPU_UTIL_RATIO", hours=(12, 24))
    estate.dcgm(0.1, pod="job", metric="DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO", hours=(18, 24))
    # The last reading of engine activity before 06:00 lasts 30 s past it.
    used = 6 * 0.25 + 6 * 1 + 6 * 0.5 + 6 * 0.1 - 0.75 * 30 / 3600
    assert estate.run().gpu_hours("job") == near((24, used, 24 - used, 0))


@pytest.mark.parametrize(
    "labels",
    [
        {"namespace": "job", "pod": "job", "container": "main"},
        {"UUID": None, "uuid": "GPU-0", "pod_namespace": "job", "pod_name": "job", "container_name": "main"},
    ],
)
def test_holders_in_plain_and_old_labels(estate, labels):
    estate.pod("job", gpus=1)
    estate.dcgm(0.5, labels=labels)
    assert estate.run().gpu_hours("job") == near((24, 12, 12, 0))


@pytest.mark.parametrize(
    "labels",
    [
        {"Hostname": None, "hostname": "N2.example.org"},
        {"Hostname": "elsewhere", "node": "n2"},
        {"Hostname": "dcgm-exporter-abc"},
        {"Hostname": None, "instance": "192.0.2.7:9400"},
    ],
)
def test_the_node_is_found_however_the_host_is_named(estate, labels):
    estate.nodes.append("c1,n2,box,lab,2026-01-01,,,")
    estate.heartbeat()
    estate.dcgm(1, node="n2", labels=labels)
    estate.metric("kube_pod_info", {"pod": "dcgm-exporter-abc", "node": "n2", "pod_ip": "192.0.2.7"}, 1)
    assert estate.run().findings("node_unobserved") == near({"c1/n2": 144})
    assert estate.findings("gpu_node_unknown") == {}


def test_cards_on_no_known_node_are_reported(estate):
    estate.heartbeat()
    estate.dcgm(1, labels={"Hostname": "mystery"})
    assert estate.run().findings("gpu_node_unknown") == {"c1": None}


def test_free_cards_come_from_the_price_book_and_busy_ones_without_a_pod_are_unobserved(estate):
    estate.pod("job", gpus=1, team="a")
    estate.dcgm(1, pod="job")
    estate.dcgm(0.5, card=1)
    assert estate.run().one("select hours from idle_cost where resource = 'gpu'") == 48
    assert estate.findings("gpu_unsized") == near({"c1/n1": 24})


def test_energy_follows_the_holder_through_resets_dips_and_copies(estate):
    def counter(second):
        # 100 W until 06:00, then 500 W. The driver reloads at 09:00, and one reading dips at 03:00.
        joules = 100 * min(second, 21600) + 500 * max(second - 21600, 0)
        return 1000 * (500 * (second - 32370) if second >= 32400 else 10**9 + joules - 3005 * (second == 10800))

    estate.hardware["sites"]["lab"].update(pue=1.5, grid_co2_g_per_kwh=200)
    estate.pod("calm", gpus=1, hours=range(6))
    estate.pod("hot", gpus=1, hours=range(6, 12), team="a")
    for replica in "01":
        copy = {"metric": ENERGY, "labels": {"replica": replica}}
        estate.dcgm(counter, pod="calm", hours=(0, 6), **copy)
        estate.dcgm(lambda second: counter(second + 21600), pod="hot", hours=(6, 13), **copy)
    assert energy(estate.run()) == near({"calm": 0.6, "hot": 3}, 1e-5)
    assert estate.one("select gpu_hours, energy_kwh, co2_kg from team_energy where team = 'a'") == near((6, 3, 0.9))


def test_energy_from_joules_or_from_power_and_never_from_nothing(estate):
    for name in ("joules", "watts", "unread"):
        estate.pod(name, gpus=1, hours=range(10))
    estate.dcgm(lambda second: 200 * second, pod="joules", metric="DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL")
    estate.dcgm(999, pod="joules", metric="DCGM_FI_DEV_BOARD_POWER_WATTS")
    estate.dcgm(300, pod="watts", card=1, metric="DCGM_FI_DEV_POWER_USAGE")
    assert energy(estate.run()) == {"joules": 2, "watts": 3, "unread": None}


def test_a_counter_that_stands_still_is_frozen(estate):
    estate.pod("job", gpus=1)
    estate.dcgm(123456, pod="job", metric=ENERGY)
    assert estate.run().findings("gpu_readings_frozen") == {"c1/n1": None}
    assert energy(estate) == {"job": None}


def test_a_waiting_model_can_be_told_from_an_abandoned_pod(estate):
    estate.serve()
    estate.pod("abandoned", gpus=1)
    estate.dcgm(0.02, pod="serving")
    estate.dcgm(70 * 1024, pod="serving", metric="DCGM_FI_DEV_FB_USED")
    estate.dcgm(0.01, pod="serving", metric="DCGM_FI_PROF_PIPE_TENSOR_ACTIVE")
    estate.dcgm(0.03, pod="serving", metric="DCGM_FI_PROF_DRAM_UTIL_RATIO")
    estate.dcgm(0, pod="abandoned", card=1)
    estate.dcgm(2**29, pod="abandoned", card=1, metric="DCGM_FI_DEV_FB_USED_BYTES")
    columns = "model, engine_activity, tensor_activity, dram_activity, mean_memory_gib"
    abandoned, serving = estate.run().sql(f"select {columns} from gpu_activity order by workload")
    assert abandoned == (None, 0, None, None, 0.5)
    assert serving == near(("llm", 0.02, 0.01, 0.03, 70))


def test_tokens_per_kwh_and_per_gpu_hour(estate):
    estate.serve()
    estate.dcgm(500, pod="serving", metric="DCGM_FI_DEV_POWER_USAGE")
    estate.request(tokens=(5_000_000, 1_000_000))
    assert estate.run().one("select energy_kwh, tokens_per_kwh, tokens_per_gpu_hour from model_cost") == (
        12,
        500_000,
        250_000,
    )


def test_kueue_borrowing_is_found_per_instant(estate):
    queue = {"cluster_queue": "vision", "cohort": "all", "flavor": "h100", "resource": "nvidia.com/gpu"}
    estate.heartbeat()
    estate.metric("kueue_cluster_queue_nominal_quota", queue, 2)
    # 4 cards in the first half of each hour and none in the second: the hourly mean never exceeds the quota.
    estate.metric("kueue_cluster_queue_resource_usage", queue, lambda second: 4 * (second % 3600 < 1800))
    estate.metric("kueue_cluster_queue_resource_usage", queue | {"replica_role": "follower"}, 9)
    estate.metric("kueue_cluster_queue_resource_usage", queue | {"resource": "cpu"}, 64)
    columns = "queue, nominal_gpu_hours, used_gpu_hours, borrowed_gpu_hours, borrowed_cost"
    assert estate.run().one(f"select {columns} from quota_usage") == ("vision", 48, 48, 24, 24)


def test_readings_survive_an_unlabelled_copy_a_later_mig_layout_and_a_pod_named_like_its_node(estate):
    estate.pod("copied", gpus=1)
    estate.dcgm(0.5, pod="copied")
    estate.dcgm(0.5, labels={"job": "bare"}, hours=(15 / 3600, 24))
    estate.pod("early", gpus=1, hours=[0], minutes=(0, 45))
    estate.dcgm(1, pod="early", card=1, hours=(0, 0.75))
    estate.dcgm(0, card=1, hours=(0.8, 24), labels={"GPU_I_ID": "0", "GPU_I_PROFILE": "7g.80gb"})
    estate.pod("n1", gpus=1)
    estate.dcgm(0.25, pod="n1", card=2)
    used = dict(estate.run().sql("select workload, used_hours from workload_cost"))
    assert used == {"copied": 12, "early": 0.75, "n1": 6}


@pytest.mark.parametrize(
    ("name", "product", "cards", "activity", "watts"),
    [
        ("whole-t4-busy", "Tesla-T4", 1, 0.156205, 68.244),
        ("mig-a100-card-and-instance", "A100-MIG-1g.5gb", 1 / 7, 0.995687, 0),
    ],
)
def test_real_scrapes_replayed_for_a_day(estate, shared, name, product, cards, activity, watts):
    estate.node_labels["n1"] = {"nvidia_com_gpu_product": product}
    estate.pod("job", gpus=1)
    holder = {"Hostname": "n1", "namespace": "job", "pod": "job", "container": "main"}
    for family in text_string_to_metric_families((shared / f"sources/dcgm/samples/{name}.prom").read_text()):
        for sample in family.samples:
            if "ENERGY" not in sample.name:
                estate.metric(sample.name, sample.labels | holder, sample.value, step=300)
    assert estate.run().gpu_hours("job")[:2] == near((24 * cards, 24 * cards * activity), 1e-5)
    assert (energy(estate)["job"] or 0) == near(24 * watts / 1000)
