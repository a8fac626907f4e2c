"""The large estate as kube-state-metrics and cAdvisor would report it."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import msgspec

from benchmarks.large_estate import CARDS, GIB, NODE_LABELS, NODES, Size, pods_of
from benchmarks.large_night import NIGHT
from finops.common.days import midnight

PHASES = ("Pending", "Running", "Succeeded", "Failed", "Unknown")
TARGET = {"job": "kube-state-metrics", "instance": "192.0.2.1:8080", "service": "kube-state-metrics"}
START = int(midnight(NIGHT).timestamp())


def constant_series(size: Size) -> Iterator[tuple[str, dict, object]]:
    for node in (f"node-{number}" for number in range(NODES)):
        yield "kube_node_info", {"node": node}, 1
        yield "kube_node_labels", {"node": node} | _prefixed(NODE_LABELS), 1
        for resource, amount in {"cpu": 96, "memory": 512 * GIB, "nvidia_com_gpu": CARDS}.items():
            yield "kube_node_status_capacity", {"node": node, "resource": resource}, amount
    pods = pods_of(size)
    for namespace, labels in {pod["namespace"]: pod["namespaceLabels"] for pod in pods}.items():
        yield "kube_namespace_labels", {"namespace": namespace} | _prefixed(labels), 1
    for namespace, name in sorted({(pod["namespace"], pod["controller"]) for pod in pods}):
        owner = {"owner_kind": "Deployment", "owner_name": name, "owner_is_controller": "true"}
        yield "kube_replicaset_owner", {"namespace": namespace, "replicaset": f"{name}-5d4"} | owner, 1
    for number, pod in enumerate(pods):
        name = {"namespace": pod["namespace"], "pod": pod["pod"], "uid": f"{number:036x}"}
        owner = f"{pod['controller']}-5d4"
        yield (
            "kube_pod_info",
            name | {"node": pod["node"], "created_by_kind": "ReplicaSet", "created_by_name": owner},
            1,
        )
        yield "kube_pod_owner", name | {"owner_kind": "ReplicaSet", "owner_name": owner}, 1
        yield "kube_pod_labels", name | _prefixed(pod["labels"]), 1
        yield "kube_pod_status_scheduled_time", name, START - 86400
        yield "kube_pod_start_time", name, START - 86400
        for phase in PHASES:
            yield "kube_pod_status_phase", name | {"phase": phase}, int(phase == "Running")
        requests = {"cpu": size.cores, "memory": size.ram_bytes, "nvidia_com_gpu": int(pod["card"] is not None)}
        for resource, amount in requests.items():
            if amount:
                labels = name | {"container": "main", "node": pod["node"], "resource": resource}
                yield "kube_pod_container_resource_requests", labels, amount


def _prefixed(labels: dict) -> dict:
    return {f"label_{key}": value for key, value in labels.items()}


def _used(size: Size, times: range, random: Random) -> Iterator[tuple[str, dict, msgspec.Raw]]:
    """A hundred courses of use are dealt out to the containers."""
    rates = [size.cores * number / 100 for number in range(100)]
    cpu = [[f"{rate * (at - START + 86400 + random.random()):.6f}" for at in times] for rate in rates]
    ram = [[str(int(size.ram_bytes * random.random())) for _ in times] for _ in rates]
    for metric, courses in (("container_cpu_usage_seconds_total", cpu), ("container_memory_working_set_bytes", ram)):
        values = [_pairs(times, course) for course in courses]
        for number, pod in enumerate(pods_of(size)):
            labels = {key: pod[key] for key in ("namespace", "pod", "container", "node")}
            labels |= {"job": "kubelet", "id": f"/kubepods/burstable/pod{number:036x}/{number:064x}"}
            yield metric, labels, values[number % 100]


def _pairs(times: range, readings: list[str]) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(list(zip(times, readings, strict=True))))


def write_raw_series(folder: Path, size: Size) -> int:
    """One response for each metric and hour, with every sample. Returns their number."""
    constant, random, samples = list(constant_series(size)), Random(1), 0
    folder.mkdir()
    for hour in range(size.hours):
        times = range(START + hour * 3600, START + (hour + 1) * 3600, size.scrape_seconds)
        flat = {value: _pairs(times, [str(value)] * len(times)) for value in {one[2] for one in constant}}
        series = [(metric, labels | TARGET, flat[value]) for metric, labels, value in constant]
        by_metric: dict[str, list] = {}
        for metric, labels, values in [*series, *_used(size, times, random)]:
            by_metric.setdefault(metric, []).append({"metric": {"__name__": metric, **labels}, "values": values})
            samples += len(times)
        for metric, result in by_metric.items():
            answer = {"status": "success", "data": {"resultType": "matrix", "result": result}}
            (folder / f"{metric}-{hour}.json").write_bytes(msgspec.json.encode(answer))
    return samples
