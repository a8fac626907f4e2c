"""Whose a label is, and which pods are one workload, from either source. A GPU costs 24 a day."""

import pytest

from tests.support.estate import DAY, near
from tests.support.kubernetes import scrape, scraped_node, scraped_pod

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

either_source = pytest.mark.parametrize("source", ["prometheus", "opencost"])
SET_NAME = "leaderworkerset_sigs_k8s_io_name"


def add_nodes(estate, source, **labels):
    estate.nodes = [f"c1,{node},box,lab,2026-01-01,,," for node in labels]
    for node, own in labels.items():
        if source == "prometheus":
            scraped_node(estate, node, labels=own)
        else:
            estate.node_labels[node] = own


def add_pod(estate, source, name, node="n1", *, namespace="shared", owner=None, labels=None, gpus=1, **rest):
    """OpenCost merges the labels of the node, the namespace and the pod."""
    if source == "prometheus":
        owned = {"owner": owner} if owner else {}
        scraped_pod(estate, name, node=node, namespace=namespace, gpus=gpus, labels=labels or {}, **owned)
        return
    merged = estate.node_labels[node] | rest.get("namespace_labels", {}) | (labels or {})
    estate.pod(name, node=node, namespace=namespace, gpus=gpus, labels=merged, **rest)
    for rows in estate.rows.values():
        if owner and (row := rows.get(f"{node}/{namespace}/{name}")):
            row["properties"] |= {"controllerKind": owner[0].lower(), "controller": owner[1]}


def by_workload(estate, column="team"):
    return dict(estate.sql(f"select distinct workload, {column} from holding"))


@either_source
def test_a_nodes_label_counts_only_where_it_alone_can_be_meant(estate, source):
    rules = [{"team": "by-team", "labels": {"team": "research"}}, {"team": "by-project", "labels": {"project": "x"}}]
    estate.settings["teams"] = {"rules": [*rules, {"team": "by-pool", "labels": {"pool": "vision"}}]}
    estate.settings["dimensions"] = ["project", "zone"]
    add_nodes(estate, source, n1={"team": "research", "project": "x", "zone": "a"}, n2={"pool": "vision", "zone": "b"})
    add_pod(estate, source, "guest")
    add_pod(estate, source, "own", labels={"team": "b", "project": "y"})
    add_pod(estate, source, "pooled", "n2")
    assert by_workload(estate.run()) == {"guest": "__unowned__", "own": "b", "pooled": "by-pool"}
    values = {"guest": ["__none__", "a"], "own": ["y", "a"], "pooled": ["__none__", "b"]}
    assert by_workload(estate, "dimension_values") == values
    amount, message = estate.one("select amount, message from findings where code = 'unowned_pods'")
    assert (amount, "their nodes' label" in message) == (24, True)


def test_under_opencost_a_label_that_the_node_has_too_is_the_pods_if_anything_shows_it(estate):
    team, web = {"team": "research"}, ("Deployment", "web")
    add_nodes(estate, "opencost", n1=team, n2={}, n3=team, n4=team)
    add_pod(estate, "opencost", "web-1", owner=web, labels=team)
    add_pod(estate, "opencost", "web-2", "n2", owner=web, labels=team)
    add_pod(estate, "opencost", "by-namespace", namespace="lab", namespace_labels=team)
    add_pod(estate, "opencost", "by-name", namespace="research", labels=team)
    add_pod(estate, "opencost", "guest", "n3")
    # The labels of this node are not merged, as by an older build.
    estate.pod("labelled", node="n4", gpus=1, team="research")
    estate.pod("bare", node="n4", gpus=1)
    owned = dict.fromkeys(["web", "by-namespace", "by-name", "labelled"], "research")
    assert by_workload(estate.run()) == owned | {"guest": "__unowned__", "bare": "__unowned__"}


def test_a_prometheus_beside_opencost_tells_a_teams_own_pods_from_guests_on_its_nodes(estate):
    team = {"team": "research"}
    add_nodes(estate, "opencost", n1=team, n2=team)
    # /assets lacks the labels of this one.
    estate.extra_assets["n2"] = {"type": "Node", "properties": {"name": "n2"}, "minutes": 60}
    pods = {"own": ("n1", team), "guest": ("n1", {"app": "x"}), "visitor": ("n2", {"app": "x"})}
    for pod, (node, labels) in pods.items():
        add_pod(estate, "opencost", pod, node, labels=labels)
        shown = {f"label_{key}": value for key, value in labels.items()}
        estate.metric("kube_pod_labels", {"namespace": "shared", "pod": pod} | shown, 1, step=600)
    add_pod(estate, "opencost", "unscraped")
    assert by_workload(estate.run()) == {"own": "research"} | dict.fromkeys(
        ["guest", "visitor", "unscraped"], "__unowned__"
    )


def test_a_nodes_label_is_not_carried_into_an_unscraped_hour_nor_kept_when_it_changes(estate):
    add_nodes(estate, "opencost", n1={"team": "morning"})
    add_pod(estate, "opencost", "guest", hours=range(12))
    estate.rows["c1", DAY, 3]["n1/shared/guest"]["properties"]["labels"] = None
    estate.write()
    mornings = {path: path.read_text() for path in estate.root.glob("in/c1/opencost/*/assets-*")}
    estate.node_labels["n1"] = {"team": "evening"}
    add_pod(estate, "opencost", "guest", hours=range(12, 24))
    estate.write()
    for path, text in mornings.items():
        path.write_text(text)
    assert estate.run(write=False).teams() == near({"__unowned__": 24, "__idle__": 120})


def test_without_assets_a_daemon_set_shows_which_labels_are_the_nodes(estate):
    add_nodes(estate, "opencost", n1={"team": "research"}, n2={})
    for node in ("n1", "n2"):
        add_pod(estate, "opencost", f"agent-{node}", node, owner=("DaemonSet", "agent"), gpus=0)
    add_pod(estate, "opencost", "guest")
    add_pod(estate, "opencost", "own", "n2", labels={"team": "b"})
    estate.cluster["opencost"]["files"] = "in/c1/opencost/{date}/allocation-*"
    assert by_workload(estate.run()) == {"guest": "__unowned__", "own": "b"}


@either_source
def test_a_leader_worker_set_and_a_job_set_are_one_workload_each(estate, source):
    add_nodes(estate, source, n1={}, n2={})
    for pod in ("llm-0", "llm-1", "llm-0-1", "llm-1-1"):
        add_pod(estate, source, pod, owner=("StatefulSet", pod[:-2]), labels={SET_NAME: "llm"})
    for job in ("train-driver-0", "train-worker-0"):
        labels = {"jobset_sigs_k8s_io_jobset_name": "train"}
        add_pod(estate, source, f"{job}-x", "n2", owner=("Job", job), labels=labels)
    assert dict(estate.run().sql("select workload, sum(hours) from holding group by 1")) == {"llm": 96, "train": 48}


def test_a_leader_worker_set_is_known_by_its_names_where_its_label_is_not_exported(estate):
    add_nodes(estate, "prometheus", n1={}, n2={})
    for node, pods in {"n1": ("llm-0", "llm-1", "llm-0-1", "llm-1-1"), "n2": ("db-0", "db-0-0", "db-0-1")}.items():
        for pod in pods:
            add_pod(estate, "prometheus", pod, node, owner=("StatefulSet", pod[:-2]))
    # This group's leader waits for a node all day.
    add_pod(estate, "prometheus", "llm-2-1", "n2", owner=("StatefulSet", "llm-2"))
    leader = {"namespace": "shared", "pod": "llm-2", "owner_kind": "StatefulSet", "owner_name": "llm"}
    scrape(estate, "kube_pod_owner", leader)
    hours = dict(estate.run().sql("select workload, sum(hours) from holding group by 1"))
    assert hours == {"llm": 5 * 24, "db": 24, "db-0": 48}
