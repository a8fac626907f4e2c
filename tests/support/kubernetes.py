"""Nodes and pods as kube-state-metrics and cAdvisor report them, for a cluster that has only Prometheus.

Times are hours after the day's midnight, and may lie outside the day.
"""

import itertools
import re

from tests.support.estate import DAY, GIB, moment

STEP = 300
KSM = {"job": "kube-state-metrics", "instance": "192.0.2.1:8080"}
_UIDS = itertools.count()


def spelled(name):
    return re.sub(r"\W", "_", name)


def label_names(labels):
    return {f"label_{spelled(key)}": value for key, value in labels.items()}


def scrape(estate, metric, labels, value=1, *, hours=(0, 24), step=STEP, day=DAY, cluster="c1"):
    """Samples at the scrapes that fall in those hours. `value` is a number, or a function of the Unix time."""
    start, end = (round(moment(hour, day).timestamp()) for hour in hours)
    times = range(-(-start // step) * step, end, step)
    values = [[at, str(value(at) if callable(value) else value)] for at in times]
    labels = {key: value for key, value in (KSM | labels).items() if value is not None}
    if values:
        estate.series[cluster, day].append({"metric": {"__name__": metric, **labels}, "values": values})
    entry = next(one for one in estate.settings["clusters"] if one["name"] == cluster)
    entry.setdefault("prometheus", {"files": f"in/{cluster}/prometheus/{{date}}*"})
    if "holdings" not in entry and not any(key[0] == cluster for key in estate.rows):
        entry.pop("opencost", None)


def scraped_node(estate, node="n1", *, labels=None, capacity=None, **timing):
    """By default a `box`. `capacity` replaces its GPUs, as {"amd.com/gpu": 4}."""
    scrape(estate, "kube_node_info", {"node": node}, **timing)
    for resource, amount in {"cpu": 10, "memory": 98 * GIB, **(capacity or {"nvidia.com/gpu": 4})}.items():
        scrape(estate, "kube_node_status_capacity", {"node": node, "resource": spelled(resource)}, amount, **timing)
    if labels:
        scrape(estate, "kube_node_labels", {"node": node} | label_names(labels), **timing)


def scraped_pod(estate, name, *, node="n1", namespace=None, hours=(0, 24), lingers_until=None, **held):
    """A pod that is bound at hours[0]. At hours[1] it is deleted, or it succeeds and stays until `lingers_until`.

    `held`: gpus, cores, ram, cores_used, ram_used; requests, as {"amd.com/gpu": 1}; team, labels, annotations; owner,
    as ("Job", "name"); uid; step, day, cluster. Returns a function that adds further series of the pod.
    """
    timing = {key: held[key] for key in ("step", "day", "cluster") if key in held}
    start, end = (round(moment(hour, held.get("day", DAY)).timestamp()) for hour in hours)
    pod = {"namespace": namespace or name, "pod": name, "uid": held.get("uid", f"uid-{next(_UIDS)}")}

    def add(metric, value=1, hours=(hours[0], lingers_until or hours[1]), **labels):
        scrape(estate, metric, pod | labels, value, hours=hours, **timing)

    kind, owner = held.get("owner", (None, None))
    add("kube_pod_info", node=node, created_by_kind=kind, created_by_name=owner)
    add("kube_pod_status_scheduled_time", start)
    add("kube_pod_status_phase", lambda at: int(at < end), phase="Running")
    if lingers_until:
        add("kube_pod_status_phase", lambda at: int(at >= end), phase="Succeeded")
        add("kube_pod_completion_time", end, (hours[1], lingers_until))
    requests = {"nvidia.com/gpu": held.get("gpus"), "cpu": held.get("cores"), "memory": held.get("ram", 0) * GIB}
    for resource, amount in (requests | held.get("requests", {})).items():
        if amount:
            add("kube_pod_container_resource_requests", amount, node=node, container="main", resource=spelled(resource))
    if labels := held.get("labels", {}) | ({"team": held["team"]} if "team" in held else {}):
        add("kube_pod_labels", **label_names(labels))
    if notes := held.get("annotations"):
        add("kube_pod_annotations", **{f"annotation_{spelled(key)}": value for key, value in notes.items()})
    cadvisor = {"container": "main", "id": f"/kubepods/pod{pod['uid']}/main", "uid": None, "job": "kubelet"}
    if "cores_used" in held:
        add("container_cpu_usage_seconds_total", lambda at: (at - start) * held["cores_used"], hours, **cadvisor)
    if "ram_used" in held:
        add("container_memory_working_set_bytes", held["ram_used"] * GIB, hours, **cadvisor)
    return add


def outage(estate, start, end, *, day=DAY, cluster="c1"):
    """Prometheus is down: no series that has been added so far has a sample in those hours."""
    since, until = (moment(hour, day).timestamp() for hour in (start, end))
    for series in estate.series[cluster, day]:
        series["values"] = [pair for pair in series["values"] if not since <= pair[0] < until]
