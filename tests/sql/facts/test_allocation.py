"""Who held a node's capacity, and how much of its CPU and RAM they used."""

import pytest

from finops.common.errors import FinopsError
from tests.support.estate import DAY, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]


def test_a_team_pays_for_what_it_holds_and_the_rest_is_idle(estate):
    estate.pod("train", gpus=2, cores=5, ram=50, cores_used=1, team="research", hours=range(12))
    estate.heartbeat()
    assert estate.run().teams() == near({"research": 36, "__idle__": 108})
    assert estate.one("select used_hours, unused_hours from workload_cost where resource = 'cpu'") == (12, 48)
    assert dict(estate.sql("select kind, cost from idle_cost where resource = 'cpu'")) == near(
        {"unallocated": 18, "reserved_unused": 4.8}
    )
    assert estate.gpu_hours("train") == (24, 0, 0, 24)
    assert estate.findings("gpu_unmeasured") == near({"c1/n1": 24})


def test_use_is_capped_at_what_was_held_and_unknown_use_is_not_idle(estate):
    estate.pod("burst", cores=1, cores_used=3)
    estate.pod("blind", cores=1, cores_used=None)
    estate.pod("negative", raw={"minutes": -1, "cpuCoreHours": -0.5, "gpuHours": None})
    rows = estate.run().sql("select workload, used_hours, unused_hours, unmeasured_hours from workload_cost order by 1")
    assert rows == [("blind", 0, 0, 24), ("burst", 24, 0, 0)]


def test_cpu_use_in_a_part_hour_is_discounted_once(estate):
    # Four cores, all busy for a quarter of the hour: OpenCost reports a mean of 1.
    estate.pod("job", cores=4, ram=8, ram_used=6, minutes=(0, 15), raw={"cpuCoreUsageAverage": 1})
    rows = estate.run().sql("select resource, hours, used_hours from workload_cost order by 1")
    assert rows == [("cpu", 24, 24), ("ram", 48, 36)]
    assert estate.sql("from waste") == []


def test_containers_that_exceed_the_node_are_scaled_down(estate):
    estate.pod("a", cores=15, cores_used=6, team="a", hours=[0])
    estate.pod("b", cores=5, team="b", hours=[0])
    estate.heartbeat()
    assert estate.run().teams() == near({"a": 0.75, "b": 0.25, "__idle__": 143})
    assert estate.one("select used_hours from workload_cost where team = 'a'") == 3
    assert estate.findings("over_committed") == near({"c1/n1/cpu": 1})


def test_thirds_of_a_full_node_leave_no_idle(estate):
    for name in "abc":
        estate.pod(name, gpus=3.1, cores=7, ram=99.9)
    assert estate.run().one("select count(*) from idle_cost where kind = 'unallocated'") == 0
    assert estate.exact("select sum(total_cost) from team_cost") == [(144,)]


def test_the_team_comes_from_a_rule_then_the_pod_then_its_namespace(estate):
    estate.settings["teams"] = {
        "label": "example.com/team",
        "aliases": {"ML-Research": "research"},
        "rules": [
            {"team": "late", "namespace": "*", "from": NEXT_DAY},
            {"team": "ended", "namespace": "*", "until": DAY},
            {"team": "first", "namespace": ["x", "rul?d"], "labels": {"app.kubernetes.io/name": "web-*"}},
            {"team": "second", "namespace": "ruled"},
        ],
    }
    key = "example_com_team"
    estate.pod("a", namespace="ruled", cores=1, labels={"app_kubernetes_io_name": "web-1", key: "ignored"})
    estate.pod("b", namespace="ruled", cores=1)
    estate.pod("c", cores=1, labels={key: " ML-Research "}, namespace_labels={key: "ignored"})
    estate.pod("d", cores=1, labels={key: ""}, namespace_labels={key: "Data"})
    estate.pod("e", cores=1, labels={key: "__idle__"})
    teams = dict(estate.run().sql("select workload, team from workload_cost"))
    assert teams == {"a": "first", "b": "second", "c": "research", "d": "data", "e": "__unowned__"}


def test_an_hour_without_containers_is_unobserved_not_idle(estate):
    estate.nodes.append("c1,spare,box,lab,2026-01-01,,,")
    estate.pod("job", gpus=4, team="a", hours=range(2, 24))
    unmounted = {"properties": {"namespace": "x", "pod": "x-unmounted-pvcs", "container": "__unmounted__"}}
    estate.rows["c1", DAY, 0]["x"] = estate.rows["c1", DAY, 2]["n1/job/job"] | unmounted
    estate.rows["c1", DAY, 0]["x"]["window"] = {"start": f"{DAY}T00:00:00Z", "end": f"{DAY}T01:00:00Z"}
    estate.write()
    estate.put(f"in/c1/opencost/{DAY}/allocation-1", '{"code": 200, "data": [null]}')
    assert estate.run(write=False).teams() == near({"a": 88, "__unobserved__": 24, "__idle__": 176})
    assert estate.findings("opencost_gap") == near({"c1": 24})
    assert estate.one("select status, hours_seen from coverage") == ("partial", 22)


def test_an_absent_node_is_unobserved_only_while_its_cards_are_in_use(estate):
    estate.nodes.append("c1,n2,box,lab,2026-01-01,,,")
    estate.heartbeat()
    estate.dcgm(0, node="n2", card=0)
    estate.dcgm(0, node="n2", card=1, pod="held", hours=(0, 2))
    estate.dcgm(0.9, node="n2", card=2, hours=(5, 6))
    assert estate.run().teams() == near({"__unobserved__": 18, "__idle__": 270})
    assert estate.findings("node_unobserved") == near({"c1/n2": 18})


@pytest.mark.settled
def test_a_day_without_a_good_hour_fails_unless_gaps_are_allowed(estate):
    with pytest.raises(FinopsError, match=f"{DAY}: no hour of cluster c1 .* --allow-gaps"):
        estate.run()
    assert estate.run(allow_gaps=True).teams() == near({"__unobserved__": 144})
    estate.hardware["classes"]["box"]["depreciation_years"] = 20
    assert estate.run().teams() == near({"__unobserved__": 72})


@pytest.mark.settled
def test_an_unknown_node_fails_the_day_and_its_inputs_are_kept(estate):
    estate.pod("job", node="n2", gpus=1, team="a")
    estate.pod("etcd", node="control-1", cores=1, team="a")
    estate.cluster["ignore_nodes"] = ["control-*"]
    with pytest.raises(FinopsError, match=r"workloads ran on n2 \(cluster c1\), which .*nodes.csv"):
        estate.run()
    estate.nodes.append("c1,n2,box,lab,2026-01-01,,,")
    assert estate.run(offline=True).teams() == near({"a": 24, "__idle__": 264})


def test_what_has_no_price_is_reported(estate):
    estate.hardware["classes"]["box"].update(gpus=0, split={"cpu": 1, "ram": 1})
    estate.nodes.append("c1,n2,box,lab,2026-01-01,,,")
    estate.pod("job", gpus=1)
    estate.pod("lost", node=None, cores=1)
    estate.run()
    assert estate.findings("resource_not_priced") == near({"c1/n1/gpu": 144})
    # Without GPUs the 10 cores bear half of the node.
    assert estate.findings("container_without_node") == near({"c1/lost": 7.2})


def test_clusters_keep_their_nodes_apart(estate):
    estate.add_cluster("c2")
    estate.add_cluster("c3")
    estate.settings["clusters"][2]["from"] = NEXT_DAY
    estate.nodes += ["c2,n1,box,lab,2026-01-01,,,1051200", "c3,n1,box,lab,2026-01-01,,,"]
    estate.settings["teams"] = {"rules": [{"team": "b", "cluster": "c2"}]}
    estate.pod("job", gpus=1, team="a")
    estate.pod("job", gpus=1, team="a", cluster="c2")
    estate.dcgm(0.5, pod="job", cluster="c2")
    assert estate.run().teams() == near({"a": 24, "b": 48, "__idle__": 360, "__unobserved__": 144})
    assert dict(estate.sql("select cluster, used_hours from workload_cost")) == {"c1": 0, "c2": 12}
    assert estate.findings("cluster_not_read") == near({"c3": 144})


def test_55_minute_hours_are_noticed(estate):
    estate.pod("job", gpus=1, minutes=(5, 60))
    assert estate.run().findings("short_hours") == near({"c1": 2})


def test_two_runs_under_one_pod_name_both_count(estate):
    estate.pod("job 1111", namespace="job", gpus=1, hours=[0], minutes=(0, 15))
    estate.pod("job 2222", namespace="job", gpus=1, hours=[0], minutes=(45, 60))
    estate.dcgm(1, pod="job", hours=(0, 1))
    assert estate.run().gpu_hours("job") == (0.5, 0.5, 0, 0)
