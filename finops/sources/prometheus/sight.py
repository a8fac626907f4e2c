"""Says what is lost without each of the series that show health, waiting and endings. `init` and `doctor` go by it."""

from collections.abc import Collection, Iterator

NEEDED = {
    "kube_node_status_condition": "nodes that are not ready cannot be told from free ones",
    "kube_node_spec_unschedulable": "cordoned nodes cannot be told from free ones",
    "kube_node_status_allocatable": "cards that a node no longer offers cannot be told from free ones",
    "kube_pod_status_phase": "neither waiting nor how a pod ended is known",
    "kube_pod_created": "a wait counts only from the pod's first sample",
}
QUEUES = {
    "Kueue": ("kueue_cluster_queue_nominal_quota", "kueue_cluster_queue_resource_pending", "kueue_pending_workloads"),
    "Volcano": ("volcano_queue_deserved_scalar_resources", "volcano_queue_pod_group_pending_count"),
    "KAI": ("kai_queue_deserved_gpus",),
}
ALL_SERIES = [*NEEDED, *(name for names in QUEUES.values() for name in names)]


def queues_among(metrics: Collection[str]) -> list[str]:
    return [scheduler for scheduler, names in QUEUES.items() if any(name in metrics for name in names)]


def what_is_missing(metrics: Collection[str]) -> Iterator[str]:
    if lacking := [name for name in NEEDED if name not in metrics]:
        effects = " ".join(f"Without {name}, {NEEDED[name]}." for name in lacking)
        yield f"{effects} kube-state-metrics exports them by default: check that it is scraped, and that they are kept."
    if "Kueue" in queues_among(metrics) and "kueue_cluster_queue_resource_pending" not in metrics:
        yield (
            "Kueue does not show the GPUs that its queues wait for, so work without pods strands no card. That needs "
            "Kueue 0.18 or later, with metrics.enableClusterQueueResources."
        )
