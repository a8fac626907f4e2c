"""This module reports the synthetic estate's health, queue and endings as kube-state-metrics would."""

from collections.abc import Iterator
from typing import NamedTuple

from finops.demo.estate import BREAKDOWN, BROKEN_NODE, NODES, RENTED_NODES, Node, Pod
from finops.demo.sources import Json

_SCRAPE_SECONDS = 300
_KEPT_SECONDS = 1800
"""A finished pod is deleted after this time."""
_NODES = {node.name: node for node in (*NODES, *RENTED_NODES)}
_GPU = {"resource": "nvidia_com_gpu"}


class _Series(NamedTuple):
    metric: str
    labels: dict[str, str]
    start: int
    end: int
    value: int = 1
    zero: range | set[int] = range(0)
    """Its value is 0 at these times."""


def state_series(pods: list[Pod], day_start: int, day_end: int) -> Iterator[Json]:
    of_nodes = (one for node in _NODES.values() for one in _of_node(node))
    for one in (*of_nodes, *(one for pod in pods if pod.cards for one in _of_pod(pod))):
        if times := range(max(one.start, day_start), min(one.end, day_end), _SCRAPE_SECONDS):
            values = [(at, "0" if at in one.zero else str(one.value)) for at in times]
            yield {"metric": {"__name__": f"kube_{one.metric}", **one.labels}, "values": values}


def _of_node(node: Node) -> Iterator[_Series]:
    name, life = {"node": node.name}, (node.since, node.until)
    down = BREAKDOWN if node.name == BROKEN_NODE else range(0)
    yield _Series("node_status_condition", name | {"condition": "Ready", "status": "true"}, *life, 1, down)
    yield _Series("node_spec_unschedulable", name, *life, 0)
    for metric in ("node_status_capacity", "node_status_allocatable") if node.gpus else ():
        yield _Series(metric, name | _GPU, *life, node.gpus)


def _of_pod(pod: Pod) -> Iterator[_Series]:
    name, created = {"namespace": pod.namespace, "pod": pod.name}, pod.start - pod.waited
    gone = min(pod.end + _KEPT_SECONDS * (pod.kind == "job"), _NODES[pod.node].until)
    owner = {"created_by_kind": pod.kind.capitalize(), "created_by_name": pod.workload}
    for node, start, end in (({}, created, pod.start), ({"node": pod.node}, pod.start, gone)):
        yield _Series("pod_info", name | owner | node, start, end)
        request = name | node | _GPU | {"container": "main"}
        yield _Series("pod_container_resource_requests", request, start, end, len(pod.cards))
    yield _Series("pod_labels", name | {f"label_{key}": text for key, text in pod.labels.items()}, created, gone)
    yield _Series("pod_created", name, created, gone, created)
    yield _Series("pod_status_scheduled_time", name, pod.start, gone, pod.start)
    yield _Series("pod_completion_time", name, pod.end, gone, pod.end)
    pending = set(range(created, pod.start, _SCRAPE_SECONDS))
    last_phase = "Succeeded" if pod.ending == "Completed" else "Failed"
    zeros: dict[str, range | set[int]] = {
        "Pending": range(pod.start, gone),
        "Running": pending | set(range(pod.end, gone, _SCRAPE_SECONDS)),
        last_phase: range(created, pod.end),
    }
    for phase, zero in zeros.items():
        yield _Series("pod_status_phase", name | {"phase": phase}, created, gone, 1, zero)
    yield _Series("pod_container_status_terminated_reason", name | {"reason": pod.ending}, pod.end, gone)
    if pod.ending == "NodeLost":
        yield _Series("pod_status_disruption_reason", name | {"reason": "DeletionByPodGC"}, pod.end, gone)
