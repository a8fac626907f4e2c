"""Holdings from kube-state-metrics and cAdvisor alone. A box has 4 GPUs at 1, 10 cores at 0.1 and 100 GiB at 0.01."""

import copy
import gzip
import os
from random import Random

import pytest
from prometheus_client.parser import text_string_to_metric_families

from finops.common.errors import FinopsError
from tests.support.estate import DAY, GIB, NEXT_DAY, Estate, moment, near
from tests.support.kubernetes import outage, scrape, scraped_node, scraped_pod

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

REQUESTS = "kube_pod_container_resource_requests"
INIT_REQUESTS = "kube_pod_init_container_resource_requests"
POOL = {"cluster": "c1", "site": "lab", "in_service": "2026-01-01", "storage_classes": ["fast"], "capacity_gib": 1000}
POOL |= {"power_kw": 0, "depreciation_years": 1, "capex": {"disks": 8760}}


def at(hour):
    return round(moment(hour).timestamp())


def held(estate, resource, column="hours", by="namespace"):
    return dict(estate.sql(f"select {by}, sum({column}) from workload_cost where resource = '{resource}' group by 1"))


def without(estate, *metrics):
    estate.series["c1", DAY] = [one for one in estate.series["c1", DAY] if one["metric"]["__name__"] not in metrics]


def is_phase_of(series, pod):
    return (series["metric"]["__name__"], series["metric"].get("pod")) == ("kube_pod_status_phase", pod)


def test_pods_that_kube_state_metrics_misses_leave_their_nodes_unobserved(estate):
    """In each cluster some series stop at noon, while those of the nodes go on."""
    stops = {"all": "kube_pod_", "info": "kube_pod_info", "requests": REQUESTS, "none": "nothing"}
    estate.settings["clusters"] = [{"name": name} for name in stops]
    estate.nodes = [f"{name},{node},box,lab,2026-01-01,,," for name in stops for node in ("n1", "n2")]
    for name, prefix in stops.items():
        for node in ("n1", "n2"):
            scraped_node(estate, node, cluster=name)
        use = {"cores_used": 1} if name != "info" else {}
        scraped_pod(estate, "long", gpus=1, hours=(0, 24.2), cluster=name, **use)
        if name in ("requests", "none"):
            scraped_pod(estate, "late", gpus=2, hours=(14, 20), node="n2", cluster=name)
        for series in estate.series[name, DAY]:
            if series["metric"]["__name__"].startswith(prefix):
                series["values"] = [pair for pair in series["values"] if pair[0] < at(12)]
    assert held(estate.run(), "gpu", by="cluster") == near({"all": 12, "info": 12, "requests": 24, "none": 36})
    query = "select cluster || '/' || node, sum(unobserved_hours) as hours from resource_hour where resource = 'gpu'"
    unobserved = dict(estate.sql(f"{query} group by 1 having hours > 0"))
    assert unobserved == near({"all/n1": 4 * 12, "info/n1": 4 * 12, "requests/n2": 4 * 6})
    assert set(estate.findings("pod_series_gap")) == {"all", "info", "requests"}


def test_a_pod_holds_from_binding_until_it_ends(estate):
    estate.nodes.append("c1,n2,box,lab,2026-01-01,,,")
    scraped_node(estate)
    scraped_node(estate, "n2")
    scraped_pod(estate, "deleted", gpus=1, hours=(1, 3))
    scraped_pod(estate, "finished", gpus=1, hours=(4.01, 4.51), lingers_until=24)
    scraped_pod(estate, "between-scrapes", gpus=1, hours=(5.02, 5.03), lingers_until=6)
    scraped_pod(estate, "yesterday", gpus=1, hours=(-3, -1), lingers_until=24)
    scraped_pod(estate, "seen-tomorrow", gpus=1, hours=(23.95, 23.99), lingers_until=25)
    scraped_pod(estate, "db", gpus=1, hours=(0, 8))
    scraped_pod(estate, "db", gpus=1, hours=(9, 24), node="n2")
    # Its one container has ended and is about to restart.
    scraped_pod(estate, "crashing", gpus=1, hours=(10, 12))("kube_pod_completion_time", at(10.1), (10.1, 12))
    scraped_pod(estate, "terminating", gpus=1, hours=(12, 13))("kube_pod_deletion_timestamp", at(12.95), (12.9, 13))
    for name, failed in (("evicted", 14.5), ("rejected", 14)):
        add = scraped_pod(estate, name, gpus=1, hours=(14, 24))
        add("kube_pod_status_phase", lambda now, failed=failed: int(now >= at(failed)), phase="Failed")
    # Its helper ends at 15:10, and its main container is lost with no end.
    add = scraped_pod(estate, "lost", gpus=1, hours=(15, 24))
    estate.series["c1", DAY] = [one for one in estate.series["c1", DAY] if not is_phase_of(one, "lost")]
    add("kube_pod_status_phase", lambda now: int(now < at(17.5)), phase="Running")
    add("kube_pod_status_phase", lambda now: int(now >= at(17.5)), phase="Failed")
    add("kube_pod_completion_time", at(15.1), (15.1, 24))
    # The second has the node of the exporter, as a target label.
    for node in (None, "n1"):
        pod = {"namespace": "waiting", "pod": f"on-{node}", "uid": f"on-{node}", "node": node}
        scrape(estate, "kube_pod_info", pod)
        scrape(estate, "kube_pod_status_phase", pod | {"phase": "Pending"})
        scrape(estate, REQUESTS, pod | {"container": "main", "resource": "nvidia_com_gpu"}, 4)
    expected = {"deleted": 2, "finished": 0.5, "between-scrapes": 0.01, "seen-tomorrow": 0.04, "db": 23, "lost": 2.5}
    assert held(estate.run(), "gpu") == near(expected | {"crashing": 2, "terminating": 0.95, "evicted": 0.5})
    assert estate.sql("select node, hours from workload_cost where workload = 'db' order by 1") == [
        ("n1", 8),
        ("n2", 15),
    ]
    assert estate.teams()["__idle__"] == near(288 - 31.5)


def test_a_full_node_is_not_over_committed_between_two_scrapes(estate):
    scraped_node(estate)
    scraped_pod(estate, "first", gpus=4, hours=(0, 12.01))
    scraped_pod(estate, "second", gpus=4, hours=(12.02, 24))
    assert held(estate.run(), "gpu") == near({"first": 48.08, "second": 47.92})
    assert estate.findings("over_committed") == {}


def test_the_effective_request_and_use_above_it(estate):
    scraped_node(estate)
    add = scraped_pod(estate, "prepared", gpus=1, cores=1, ram=10, hours=(0, 10))
    for container, resource, amount in [
        ("download", "cpu", 3),
        ("download", "nvidia_com_gpu", 1),
        ("warm-up", "cpu", 2),
        ("warm-up", "nvidia_com_gpu", 2),
        ("warm-up", "memory", 4 * GIB),
        ("proxy", "cpu", 0.5),
    ]:
        add(INIT_REQUESTS, amount, container=container, resource=resource)
    add("kube_pod_init_container_info", container="proxy", restart_policy="Always")
    add("kube_pod_overhead_cpu_cores", 0.25)
    add("kube_pod_overhead_memory_bytes", GIB)
    add = scraped_pod(estate, "bursting", cores=1, cores_used=3, ram=20, ram_used=5)
    # The pod's total and its sandbox.
    add("container_memory_working_set_bytes", 50 * GIB, uid=None)
    add("container_memory_working_set_bytes", 50 * GIB, uid=None, container="POD")
    resized = scraped_pod(estate, "resized", hours=(0, 4))
    resized(REQUESTS, lambda now: 1 if now < at(1.5) else 2, container="main", resource="cpu")
    restarted = scraped_pod(estate, "restarted", hours=(0, 2))
    cpu = {"container": "main", "uid": None}
    restarted("container_cpu_usage_seconds_total", lambda now: now - at(0), (0, 0.5), id="first", **cpu)
    restarted("container_cpu_usage_seconds_total", lambda now: now - at(1.5), (1.5, 2), id="second", **cpu)
    estate.run()
    assert held(estate, "gpu") == near({"prepared": 20})
    assert held(estate, "cpu") == near({"prepared": 37.5, "bursting": 72, "resized": 1.5 + 5, "restarted": 1})
    assert held(estate, "ram") == near({"prepared": 110, "bursting": 480})
    assert held(estate, "ram", "used_hours") == near({"prepared": 0, "bursting": 120})
    assert held(estate, "ram", "unmeasured_hours") == near({"prepared": 110, "bursting": 0})


def test_use_that_only_a_pods_own_cgroup_shows(estate):
    def cgroup(add, path, cores, ram, **labels):
        labels |= {"id": f"/kubepods.slice/kubepods-pod1_a.slice{path}", "uid": None}
        add("container_cpu_usage_seconds_total", lambda now: cores * (now - at(0)), **labels)
        add("container_memory_working_set_bytes", ram * GIB, **labels)

    scraped_node(estate)
    above = scraped_pod(estate, "above", cores=1, ram=10)
    above(REQUESTS, 1, container="helper", resource="cpu")
    cgroup(above, "", 3, 5)
    cgroup(above, "/cri-containerd-1.scope", 1, 1, image="pause")
    cgroup(above, "/cri-containerd-2.scope", 1, 1)
    cgroup(scraped_pod(estate, "no-requests"), "", 0.5, 20)
    # Only its main container is named.
    partly = scraped_pod(estate, "partly", cores=1, cores_used=0.5)
    partly(REQUESTS, 1, container="helper", resource="cpu")
    cgroup(partly, "", 2.5, 1)
    cgroup(scraped_pod(estate, "named", cores=1, cores_used=2, ram_used=4), "", 2.01, 4.01)
    estate.run()
    assert held(estate, "cpu") == near({"above": 72, "no-requests": 12, "partly": 72, "named": 48})
    assert held(estate, "cpu", "used_hours") == near({"above": 72, "no-requests": 12, "partly": 60, "named": 48})
    assert held(estate, "ram") == near({"above": 240, "no-requests": 480, "partly": 24, "named": 96})
    assert held(estate, "ram", "used_hours") == near({"above": 120, "no-requests": 480, "partly": 24, "named": 96})
    assert estate.findings("series_missing") == {}


def test_workloads_labels_and_teams(estate):
    estate.settings["teams"] = {"label": "example.com/costOwner"}
    scraped_node(estate, labels={"example.com/cost_owner": "of-node"})
    owner = {"owner_is_controller": "true"}
    for name, kind, owner_name in [("web", "ReplicaSet", "web-5d4"), ("cron", "Job", "nightly-29")]:
        scraped_pod(estate, name, cores=1)("kube_pod_owner", owner_kind=kind, owner_name=owner_name, **owner)
    above = {"namespace": "web", "replicaset": "web-5d4", "owner_kind": "Deployment", "owner_name": "site"}
    scrape(estate, "kube_replicaset_owner", above | owner)
    above = {"namespace": "cron", "job_name": "nightly-29", "owner_kind": "CronJob", "owner_name": "nightly"}
    scrape(estate, "kube_job_owner", above | owner)
    scraped_pod(estate, "static", cores=1, owner=("Node", "n1"))
    add = scraped_pod(estate, "db-0", namespace="web", cores=1, owner=("StatefulSet", "db"))
    for team, hours in [("a", (0, 6)), ("b", (6, 10)), ("a", (10, 24))]:
        add("kube_pod_labels", hours=hours, label_example_com_cost_owner=team)
    for namespace in ("web", "cron"):
        scrape(estate, "kube_namespace_labels", {"namespace": namespace, "label_example_com_cost_owner": namespace})
    assert set(estate.run().sql("select workload, team, sum(hours) from workload_cost group by all")) == {
        ("site", "web", 24),
        ("nightly", "cron", 24),
        ("static", "__unowned__", 24),
        ("db", "a", 20),
        ("db", "b", 4),
    }


def test_copies_count_once_and_what_is_held_through_a_gap_is_known(estate):
    scraped_node(estate)
    scraped_pod(estate, "through", gpus=1, cores=1, cores_used=2, team="a")
    scraped_pod(estate, "before", gpus=2, hours=(0, 7), team="b")
    outage(estate, 5.5, 8.25)
    for series in copy.deepcopy(estate.series["c1", DAY]):
        labels = series["metric"]
        if labels["job"] != "kubelet":
            # This server does not honour the exporter's labels.
            labels |= {f"exported_{name}": labels[name] for name in ("namespace", "pod", "container") if name in labels}
            labels |= {"namespace": "monitoring", "pod": "kube-state-metrics-1", "container": "exporter"}
        labels["replica"] = "second"
        estate.series["c1", DAY].append(series)
    # OpenCost goes on repeating the node's capacity.
    scrape(estate, "kube_node_status_capacity", {"node": "n1", "resource": "cpu", "job": "opencost"}, 10)
    estate.run()
    assert held(estate, "gpu") == near({"through": 24, "before": 11})
    # In two whole hours only its request is known.
    assert held(estate, "cpu") == near({"through": 2 * 22 + 2})
    unobserved = 2.75 * (6 - 1) - 0.75 * 0.2 - 2 * 0.1
    assert estate.teams()["__unobserved__"] == near(unobserved)
    assert estate.findings("prometheus_gap") == near({"c1": unobserved})
    assert estate.one("select status, share_seen from coverage where kind = 'kube_state_metrics'") == (
        "partial",
        near(21.25 / 24),
    )
    assert estate.sql("select message from findings where message like '%OpenCost%'") == []


def test_a_gap_over_midnight_is_bridged_and_a_thinner_answer_erases_nothing(estate):
    for day, since in ((DAY, 0), (NEXT_DAY, -24)):
        scraped_node(estate, day=day)
        scraped_pod(estate, "through", gpus=1, uid="same", day=day, hours=(since, 24))
    scraped_pod(estate, "before", gpus=1, hours=(0, 23))
    outage(estate, 22, 24)
    outage(estate, 0, 3, day=NEXT_DAY)
    expected = {f"{DAY} through": 24, f"{DAY} before": 22, f"{NEXT_DAY} through": 24}
    assert held(estate.run(DAY, NEXT_DAY), "gpu", by="day || ' ' || workload") == expected
    assert estate.teams()["__unobserved__"] == near(5 * 5)
    # Retention has taken the morning, and a pod of the evening turns up.
    outage(estate, 0, 12.5)
    scraped_pod(estate, "late", gpus=1, hours=(20, 21))
    assert held(estate.run(DAY), "gpu", by="day || ' ' || workload") == expected | {f"{DAY} late": 1}
    assert estate.teams()["__unobserved__"] == near(5 * 5)


def test_a_node_that_is_not_reported_is_unobserved_only_while_its_cards_are_in_use(estate):
    estate.nodes += ["c1,n2,box,lab,2026-01-01,,,", "c1,n3,box,lab,2026-01-01,,,"]
    scraped_node(estate)
    scraped_pod(estate, "agent", cores=1)
    estate.dcgm(0.9, node="n2", hours=(0, 6), step=300)
    assert estate.run().findings("node_unobserved") == near({"c1/n2": 36})
    assert "kube-state-metrics missed" in estate.one("select message from findings where code = 'node_unobserved'")


@pytest.mark.parametrize("day", ["2026-06-27", DAY], ids=["the day after", "with a clock that is months behind"])
def test_one_real_scrape_that_lasts_all_day(estate, shared, day):
    estate.nodes = ["c1,datagen-1-35,box,lab,2026-01-01,,,"]
    for name in ("ksm-2.19-k8s-1.35", "cadvisor-k8s-1.35"):
        text = gzip.decompress((shared / f"sources/kubernetes/samples/{name}.prom.gz").read_bytes()).decode()
        for family in text_string_to_metric_families(text):
            for sample in family.samples:
                scrape(estate, sample.name, sample.labels, sample.value, step=1200, day=day)
    estate.run(day)
    assert sum(held(estate, "cpu").values()) == near(1.355 * 24, 1e-4)
    assert sum(held(estate, "ram", "used_hours").values()) == near(523_374_592 / GIB * 24, 1e-4)
    assert {"coredns", "e2e-deployment", "e2e-statefulset", "etcd-datagen-1-35"} < set(
        held(estate, "cpu", by="workload")
    )
    assert estate.findings("series_missing") == {}


def claim(estate, namespace, name, gib, storage_class="fast", **timing):
    labels = {"namespace": namespace, "persistentvolumeclaim": name}
    info = labels | {"storageclass": storage_class, "volumename": f"pv-{name}"}
    scrape(estate, "kube_persistentvolumeclaim_info", info, **timing)
    scrape(estate, "kube_persistentvolumeclaim_resource_requests_storage_bytes", labels, gib * GIB, **timing)


def mount(add, name):
    add("kube_pod_spec_volumes_persistentvolumeclaims_info", persistentvolumeclaim=name)


def test_volumes_go_to_the_pods_that_mount_them_and_else_to_their_namespace(estate):
    estate.hardware["storage"] = {"disks": POOL}
    scraped_node(estate)
    claim(estate, "data", "shared", 90)
    # It was given more than it asked for.
    scrape(estate, "kube_persistentvolume_capacity_bytes", {"persistentvolume": "pv-shared"}, 100 * GIB)
    mount(scraped_pod(estate, "writer", namespace="data", cores=1, hours=(0, 12.5)), "shared")
    mount(scraped_pod(estate, "reader", namespace="data", hours=(0, 4)), "shared")
    claim(estate, "new", "late", 10, hours=(20.5, 24))
    claim(estate, "data", "other", 1, "slow")
    scrape(estate, "kube_namespace_labels", {"namespace": "data", "label_team": "a"})
    scrape(estate, "kube_persistentvolume_capacity_bytes", {"persistentvolume": "free"}, 20 * GIB)
    scrape(estate, "kube_persistentvolume_info", {"persistentvolume": "free", "storageclass": "fast"})
    assert held(estate.run(), "storage", by="team || '/' || workload") == near(
        {
            "a/writer": 4 * 50 + 8.5 * 100,
            "a/reader": 4 * 50,
            "a/data-unmounted-pvcs": 11.5 * 100,
            "__unowned__/new-unmounted-pvcs": 35,
            "__unowned__/__unmounted__": 480,
        }
    )
    assert set(estate.findings("storage_class_not_priced")) == {"c1/slow"}


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_volume_without_a_size_leaves_its_pool_unobserved(estate, is_listed):
    estate.hardware["storage"] = {"disks": POOL}
    scraped_node(estate)
    mount(scraped_pod(estate, "db", gpus=1), "data")
    if is_listed:
        claim(estate, "db", "data", 90)
        without(estate, "kube_persistentvolumeclaim_resource_requests_storage_bytes")
    assert estate.run().teams() == near({"__unowned__": 24, "__unobserved__": 24, "__idle__": 120})
    assert estate.findings("series_missing")["c1/kube_persistentvolume_capacity_bytes"] == near(24)


@pytest.mark.parametrize("metric", ["kube_pod_info", REQUESTS])
def test_without_a_required_series_the_day_fails_and_is_never_idle(estate, metric):
    scraped_node(estate)
    scraped_pod(estate, "job", gpus=1)
    without(estate, metric)
    with pytest.raises(FinopsError, match=f"cluster c1 has no {metric}.*kube-state-metrics"):
        estate.run(depth="settled")
    assert estate.run().teams() == near({"__unobserved__": 144})


def test_each_other_series_that_is_missing_is_named(estate):
    scraped_node(estate)
    scraped_pod(estate, "job", gpus=1, hours=(1, 2), lingers_until=24, owner=("Job", "run"), uid=None)
    scraped_pod(estate, "back", gpus=1, hours=(3, 4), uid=None)
    scraped_pod(estate, "back", gpus=1, hours=(6, 8), uid=None)
    without(estate, "kube_pod_status_phase")
    assert held(estate.run(), "gpu") == near({"job": 1, "back": 3})
    lacking = ["kube_pod_status_phase", "kube_job_owner", "uid"]
    lacking += ["container_cpu_usage_seconds_total", "container_memory_working_set_bytes"]
    assert set(estate.findings("series_missing")) == {f"c1/{name}" for name in lacking}
    assert set(estate.findings("labels_not_exported")) == {"c1"}


def test_a_dated_change_of_source_and_a_day_that_the_new_one_lacks(estate):
    estate.cluster["holdings"] = [{"from": NEXT_DAY, "value": "prometheus"}]
    estate.pod("job", gpus=1)
    estate.pod("job", gpus=1, day=NEXT_DAY)
    scraped_node(estate, day=NEXT_DAY)
    scraped_pod(estate, "job", gpus=2, day=NEXT_DAY)
    assert held(estate.run(DAY, NEXT_DAY), "gpu", by="day") == {DAY: 24, NEXT_DAY: 48}
    assert estate.findings("holdings_from_other_source") == {}
    del estate.cluster["holdings"], estate.cluster["opencost"]
    assert held(estate.run(DAY, NEXT_DAY), "gpu", by="day") == {DAY: 24, NEXT_DAY: 48}
    assert estate.sql("select day from findings where code = 'holdings_from_other_source'") == [(DAY,)]


def random_estate(seed, through_opencost, from_prometheus):
    """Ordinary pods, which start and end on ten-minute marks, on whole, time-sliced and partitioned cards."""
    random = Random(seed)
    product = {"nvidia_com_gpu_count": "4", "nvidia_com_gpu_product": "NVIDIA-A100-SXM4-80GB"}
    partitioned = {"nvidia_com_gpu_count": "28", "nvidia_com_gpu_product": "NVIDIA-A100-SXM4-80GB-MIG-1g.10gb"}
    nodes = {"n1": (product, 4), "n2": (product | {"nvidia_com_gpu_replicas": "4"}, 16), "n3": (partitioned, 28)}
    for estate in (through_opencost, from_prometheus):
        estate.nodes = [f"c1,{node},box,lab,2026-01-01,,," for node in nodes]
        estate.hardware["storage"] = {"disks": POOL}
        estate.settings["policy"] = {"idle": "proportional"}
    through_opencost.heartbeat()
    for node, (labels, offered) in nodes.items():
        through_opencost.node_labels[node] = labels
        scraped_node(from_prometheus, node, labels=labels, capacity={"nvidia.com/gpu": offered})
    for number in range(14):
        start, end = sorted(random.sample(range(0, 1441, 10), 2))
        name, workload, team = f"pod-{number}", f"app-{number % 5}", random.choice(["a", "b", "c", None])
        where = {"node": random.choice(list(nodes)), "namespace": f"ns-{number % 3}"} | ({"team": team} if team else {})
        asked = {"gpus": random.randrange(3), "cores": random.randrange(4), "ram": random.randrange(30)}
        used = {"cores_used": random.randrange(12) / 4, "ram_used": random.randrange(30)}
        gib = random.choice([0, 0, 10, 70])
        life = {"hours": (start / 60, end / 60), "lingers_until": random.choice([None, 24.1])}
        add = scraped_pod(from_prometheus, name, owner=("StatefulSet", workload), **life, **where, **asked, **used)
        if gib:
            claim(from_prometheus, where["namespace"], name, gib, hours=life["hours"])
            mount(add, name)
            disk = {"type": "Disk", "volumeName": f"pv-{name}", "storageClass": "fast"}
            through_opencost.extra_assets[name] = disk
        asked |= {resource: max(asked[resource], used[f"{resource}_used"]) for resource in ("cores", "ram")}
        for hour in range(start // 60, (end - 1) // 60 + 1):
            minutes = max(start - hour * 60, 0), min(end - hour * 60, 60)
            volume = {"byteHours": gib * GIB * (minutes[1] - minutes[0]) / 60}
            raw = {"pvs": {f"cluster=c1:name=pv-{name}": volume} if gib else None}
            through_opencost.pod(name, hours=[hour], minutes=minutes, raw=raw, **where, **asked, **used)
            row = through_opencost.rows["c1", DAY, hour][f"{where['node']}/{where['namespace']}/{name}"]
            row["properties"]["controller"] = workload


@pytest.mark.parametrize("seed", range(int(os.environ.get("ESTATES", "2"))))
def test_both_readers_give_a_random_estate_the_same_figures(estate, tmp_path, seed):
    twin = Estate(tmp_path / "twin", "on_demand")
    random_estate(seed, twin, estate)
    estate.run(), twin.run()
    for keys, amounts, table in [
        ("team, namespace, workload, node, resource", "hours, used_hours, unmeasured_hours, cost", "workload_cost"),
        ("team", "direct_cost, idle_share_cost, total_cost", "team_cost"),
    ]:
        query = f"select concat_ws('/', {keys}), {amounts} from {table}"
        ours, theirs = ({key: values for key, *values in one.sql(query)} for one in (estate, twin))
        assert len(theirs) > 2
        assert ours == {key: near(values, 1e-4) for key, values in theirs.items()}
    twin.release()
