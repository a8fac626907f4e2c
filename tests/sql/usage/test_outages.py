"""Hours of which OpenCost saw only a part, or which it answered without labels."""

import json

import pytest

from tests.support import servers
from tests.support.estate import DAY, GIB, near
from tests.support.kubernetes import scrape, scraped_node, scraped_pod

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

POOL = {"cluster": "c1", "site": "lab", "in_service": "2026-01-01", "capacity_gib": 1000, "storage_classes": "ceph-*"}
POOL |= {"power_kw": 0, "depreciation_years": 5, "capex": {"disks": 43_800}}


def without_labels(estate, *hours):
    for hour in hours:
        for row in estate.rows["c1", DAY, hour].values():
            row["properties"] |= {"labels": None, "namespaceLabels": None, "controller": None}


def test_an_outage_at_the_edge_of_an_hour_is_unobserved(estate):
    estate.pod("job", gpus=2, team="a")
    estate.pod("job", gpus=2, team="a", hours=[19], minutes=(0, 10))
    estate.pod("job", gpus=2, team="a", hours=[20], minutes=(50, 60))
    # 100 minutes of a node that costs 6 an hour.
    assert estate.run().teams() == near({"a": 48 - 10 / 3, "__unobserved__": 10, "__idle__": 96 - 20 / 3}, 1e-5)
    assert estate.findings("opencost_gap") == near({"c1": 10})
    assert estate.one("select status, hours_seen, share_seen from coverage") == near(("partial", 22, 1340 / 1440))


def test_pods_that_end_leave_idle_time_only_while_their_nodes_are_seen(estate):
    estate.pod("job", gpus=1, team="a", hours=range(23))
    estate.pod("job", gpus=1, team="a", hours=[23], minutes=(0, 30))
    assert estate.run().teams() == near({"a": 23.5, "__idle__": 120.5})
    path = estate.root / f"in/c1/opencost/{DAY}/assets-23"
    path.write_text(path.read_text().replace('"minutes": 60', '"minutes": 30'))
    found = estate.run(write=False, replace_inputs=True).teams()
    assert found == near({"a": 23.5, "__unobserved__": 3, "__idle__": 117.5})


def test_pods_that_all_stop_at_one_instant_before_midnight_were_cut_short(estate):
    for name in "ab":
        estate.pod(name, gpus=1, team=name)
        estate.pod(name, gpus=1, team=name, hours=[23], minutes=(0, 30))
    assert estate.run().findings("opencost_gap") == near({"c1": 3})


def test_a_later_answer_without_labels_does_not_replace_one_with_them(estate):
    estate.pod("job", gpus=1, team="a")
    without_labels(estate.run(), *range(24))
    assert estate.run().teams() == near({"a": 24, "__idle__": 120})


def test_one_node_that_is_lost_while_its_gpu_pod_lives_on(estate):
    estate.nodes.append("c1,n2,box,lab,2026-01-01,,,")
    estate.heartbeat()
    estate.pod("job", node="n2", gpus=2, team="a", hours=[*range(19), 21, 22, 23])
    estate.pod("job", node="n2", gpus=2, team="a", hours=[20], minutes=(30, 60))
    estate.write()
    path = estate.root / f"in/c1/opencost/{DAY}/assets-20"
    path.write_text(path.read_text().replace('"minutes": 60', '"minutes": 30'))
    assert estate.run(write=False).findings("node_unobserved") == near({"c1/n2": 9})
    assert estate.teams() == near({"a": 45, "__unobserved__": 9, "__idle__": 234})


def test_labels_and_use_are_carried_across_hours_without_them(estate):
    estate.pod("api-1", namespace="web", cores=1, cores_used=3, team="a", raw={"cpuCoreHours": 3})
    estate.pod("api-1", namespace="web", cores=1, cores_used=3, hours=[2, 3])
    estate.pod("db", namespace="data", gpus=1, namespace_labels={"team": "b"})
    estate.pod("backup", namespace="data", gpus=1, hours=[2])
    estate.pod("stranger", gpus=1, hours=[3], team="lost")
    for hour in range(24):
        estate.rows["c1", DAY, hour]["n1/web/api-1"]["properties"]["controller"] = "api"
    without_labels(estate, 2, 3)
    estate.rows["c1", DAY, 2]["n1/web/api-1"]["properties"]["labels"] = {"from_kube_state_metrics": "yes"}
    assert estate.run().teams() == near({"a": 7.2, "b": 25, "__unowned__": 1, "__idle__": 110.8})
    assert estate.one("select workload from workload_cost where team = 'a'") == "api"
    assert estate.findings("opencost_unscraped") == near({"c1": 0.6 + 3 + 1})


def test_a_node_without_labels_for_an_hour_still_shares_its_cards(estate):
    estate.node_labels["n1"] = {"nvidia_com_gpu_product": "L4-SHARED", "nvidia_com_gpu_replicas": "4"}
    estate.pod("job", gpus=1)
    estate.write()
    for hour, labels in {2: None, 3: {"kubernetes_io_os": "linux"}}.items():
        node = estate.assets("c1", DAY, hour)["n1"] | {"labels": labels, "gpuCount": 0}
        estate.put(f"in/c1/opencost/{DAY}/assets-{hour}", json.dumps({"data": {"n1": node}}))
    assert estate.run(write=False).gpu_hours("job")[0] == 6


def test_a_volume_keeps_its_class_and_holder_and_an_unmounted_one_has_its_namespaces_team(estate):
    def claim(volume, gib, hours):
        unmounted = {"namespace": "data", "pod": "data-unmounted-pvcs", "container": "__unmounted__"}
        raw = {"properties": unmounted, "pvs": {f"cluster=k:name={volume}": {"byteHours": gib * GIB}}}
        estate.pod(volume, hours=hours, raw=raw)

    estate.hardware["storage"] = {"ceph": POOL}
    for volume in ("used", "spare"):
        estate.extra_assets[volume] = {"type": "Disk", "properties": {"name": volume}, "storageClass": "ceph-rbd"}
    volumes = {"cluster=k:name=used": {"byteHours": 500 * GIB}, "cluster=k:name=odd": {"byteHours": GIB}}
    estate.pod("db", namespace="data", team="own", namespace_labels={"team": "tenant"}, raw={"pvs": volumes})
    estate.pod("db", namespace="data", hours=[2])
    claim("used", 30, [2])
    without_labels(estate, 2)
    claim("spare", 250, [hour for hour in range(24) if hour != 2])
    estate.write()
    path = estate.root / f"in/c1/opencost/{DAY}/assets-2"
    path.write_text(path.read_text().replace("ceph-rbd", ""))
    # The volume `odd` has no class, and 1 GiB in 23 hours.
    expected = {"own": 12, "tenant": 5.75, "__unobserved__": 0.023, "__idle__": 144 + 6.25 - 0.023}
    assert estate.run(write=False).teams() == near(expected)
    assert estate.findings("volume_class_unknown") == near({"c1": 0.023})


@pytest.mark.parametrize(("last_minute", "found"), [(35, {"c1": 0.5}), (36, {})])
def test_a_resolution_of_five_minutes_is_noticed(estate, last_minute, found):
    estate.heartbeat()
    for hour in range(6):
        estate.pod(f"job-{hour}", gpus=1, hours=[hour], minutes=(10, last_minute))
    # Twelve starts and ends, each off by 2.5 minutes of a card.
    assert estate.run().findings("coarse_resolution") == near(found)


def test_a_container_without_a_node_takes_its_pods_or_is_unobserved(estate):
    estate.nodes.append("c1,n2,box,lab,2026-01-01,,,")
    estate.pod("job", gpus=2, team="a", hours=range(23))
    estate.pod("job", gpus=2, team="a", hours=[23], node=None)
    estate.pod("lost", gpus=3, cores=1, team="b", hours=range(10), node=None)
    estate.heartbeat()
    assert estate.run().teams() == near({"a": 48, "__unobserved__": 31, "__idle__": 209})
    assert estate.findings("container_without_node") == near({"c1/lost": 31})
    query = "select node, sum(hours) from spare_capacity where kind = 'Unobserved' and resource = 'gpu' group by 1"
    assert dict(estate.sql(query)) == near({"n1": 10, "n2": 20})


def test_a_gpu_pod_holds_while_it_starts_or_waits_to_restart_if_prometheus_shows_it_bound(estate):
    def bound(pod, hours, uid="1", node="n1"):
        labels = {"namespace": pod, "pod": pod, "uid": uid, "node": node, "container": "main"}
        estate.metric("kube_pod_container_resource_requests", labels | {"resource": "nvidia_com_gpu"}, 1, hours=hours)

    estate.heartbeat()
    # It is pending until 01:30, loads its weights until 03:00, and lingers after it has finished at 05:00.
    bound("slow", (0, 1.5), node="")
    bound("slow", (1.5, 24))
    estate.pod("slow", gpus=1, cores=5, team="slow", hours=[3, 4])
    bound("crashing", (6, 9))
    estate.pod("crashing", gpus=1, team="crashing", hours=[6, 8])
    # Another pod had its name.
    bound("again", (10, 11))
    bound("again", (13, 14), uid="2")
    estate.pod("again", gpus=1, team="again", hours=[10, 13])
    assert estate.run().teams() == near({"slow": 3.5 * 1.5, "crashing": 3, "again": 2, "__idle__": 133.75})


def test_a_gpu_pod_that_is_bound_and_does_not_run_again_holds_until_it_has_finished(estate, tmp_path):
    def scraped(pod, phases, node="n1", uid="1", labels=None, **requests):
        named, life = {"namespace": pod, "pod": pod, "uid": uid}, (min(phases.values())[0], max(phases.values())[1])
        for resource, amount in ({"nvidia_com_gpu": 1} | requests).items():
            asked = named | {"node": node, "container": "main", "resource": resource}
            estate.metric("kube_pod_container_resource_requests", asked, amount, hours=life, step=60)
        estate.metric("kube_pod_labels", named | (labels or {"label_team": pod}), 1, hours=life, step=60)
        for phase, (start, end) in phases.items():
            within = range(int((start - life[0]) * 3600), int((end - life[0]) * 3600))
            series = named | {"phase": phase}
            estate.metric("kube_pod_status_phase", series, lambda at, on=within: int(at in on), hours=life, step=60)

    estate.heartbeat()
    estate.metric("kube_namespace_labels", {"namespace": "web-7d9f-x2k4q", "label_team": "web"}, 1, step=600)
    scraped("web-7d9f-x2k4q", {"Pending": (1.5, 24)}, labels={"label_pod_template_hash": "7d9f"}, cpu=5)
    scraped("failed", {"Pending": (2, 3.5), "Failed": (3.5, 24)})
    scraped("finished", {"Succeeded": (0, 24)})
    scraped("unbound", {"Pending": (0, 24)}, node="")
    scraped("crashed", {"Running": (4, 8)})
    estate.pod("crashed", gpus=1, team="crashed", hours=[4])
    # It is replaced by a pod of its name that works.
    scraped("mended", {"Pending": (10, 12)})
    scraped("mended", {"Running": (12, 13)}, uid="2")
    estate.pod("mended", gpus=1, team="mended", hours=[12])
    charged = {"web": 22.5 * 1.5, "failed": 1.5, "crashed": 4, "mended": 3}
    assert estate.run().teams() == near(charged | {"__idle__": 144 - 42.25})
    assert estate.sql("select distinct workload from holding where team = 'web'") == [("web",)]
    with servers.real_prometheus(estate.series["c1", DAY], tmp_path / "db") as url:
        estate.cluster["prometheus"] = {"url": url}
        assert estate.run(replace_inputs=True).teams() == near(charged | {"__idle__": 144 - 42.25})


def test_both_sources_charge_the_same_for_the_time_in_which_a_pod_does_not_run(estate, tmp_path):
    def pod(name, hours, runs=(), lingers_until=None, **held):
        """It asks for 2 cores and 10 GiB, at 0.3 an hour. `runs` are hours, each with its first and last minute."""
        held |= {"cores": 2, "ram": 10, "team": name}
        for hour, *minutes in runs:
            estate.pod(name, hours=[hour], minutes=minutes, **held)
        return scraped_pod(estate, name, hours=hours, lingers_until=lingers_until, step=60, uid=name, **held)

    estate.heartbeat()
    scraped_node(estate, step=60)
    pod("slow", (1.5, 4), [(3, 0, 60)], lingers_until=9)
    pod("never", (2.25, 5.75))
    pod("crashing", (6, 8.75), [(6, 0, 50), (7, 10, 20), (8, 5, 15)], gpus=1)
    pod("failed", (9, 9.75), [(9, 0, 15)], lingers_until=24, gpus=1)
    pod("deleted", (10.25, 10.5), [(10, 15, 30)])
    add = pod("prepared", (11, 12))
    add("kube_pod_init_container_info", container="init")
    add("kube_pod_init_container_resource_requests", 8, container="init", resource="cpu")
    # The scrape has put its own node on a pod that waits for one.
    unbound = {"namespace": "unbound", "pod": "unbound", "uid": "unbound", "node": "n1"}
    scrape(estate, "kube_pod_info", unbound)
    scrape(estate, "kube_pod_status_phase", unbound | {"phase": "Pending"})
    scrape(estate, "kube_pod_container_resource_requests", unbound | {"container": "main", "resource": "cpu"})
    charged = {"slow": 0.75, "never": 1.05, "crashing": 2.75 * 1.3, "failed": 0.75 * 1.3, "deleted": 0.075}
    charged = near(charged | {"prepared": 0.9, "__idle__": 144 - 7.325})
    assert estate.run().teams() == charged
    with servers.real_prometheus(estate.series["c1", DAY], tmp_path / "db") as url:
        estate.cluster["prometheus"] = {"url": url}
        assert estate.run(replace_inputs=True).teams() == charged
        estate.cluster["holdings"] = "prometheus"
        assert estate.run().teams() == charged
