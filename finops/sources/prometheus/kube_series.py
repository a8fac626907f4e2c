"""Lists the series of kube-state-metrics and cAdvisor that say what pods held, and what is stored of each."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

import msgspec

Summary = Literal["samples", "last", "mean", "rate"]
"""This is what is kept of an hour: every sample, the last value, the mean, or a counter's increase per second."""

_POD = ("namespace", "pod", "uid")
_OWNER = ("owner_kind", "owner_name", "owner_is_controller")
_CONTAINER = ("namespace", "pod", "container")
_CPU_AND_MEMORY = {"resource": "cpu|memory"}
_CGROUPS = (
    {"container": ".+"},
    # This is the pod's own cgroup. Its sandbox has no container either, but has an image and lies one level deeper.
    {"container": "", "pod": ".+", "image": "", "id": "(.*pod[^/:]*)?"},
)


@dataclass(frozen=True)
class KubeSeries:
    metric: str
    labels: tuple[str, ...]
    """These labels are stored. Without those of the scrape target, copies of a series are the same."""
    summary: Summary = "last"
    is_timed: bool = False
    """This says whether the times of its samples matter. If not, the server sums each hour up."""
    where: dict[str, str] = field(default_factory=dict)

    @property
    def keeps_zeros(self) -> bool:
        """Most of kube-state-metrics' zeros are the phases that a pod is not in."""
        return self.is_timed or self.metric.startswith("container_")

    @property
    def patterns(self) -> dict[str, str]:
        return {"__name__": self.metric, **self.where}

    def stored_labels(self, labels: dict[str, str]) -> str:
        # Prometheus renames a label that clashes with one of the scraped pod's own.
        kept = {name: labels.get(f"exported_{name}") or labels.get(name) for name in self.labels}
        if self.metric.endswith("_labels"):
            kept |= {name: value for name, value in labels.items() if name.startswith("label_")}
        if self.summary == "samples":
            # The scrapes of two replicas take turns, so each is a series of its own.
            kept["copy"] = hashlib.sha256(msgspec.json.encode(labels, order="sorted")).hexdigest()[:12]
        return msgspec.json.encode({name: value for name, value in kept.items() if value}, order="sorted").decode()


_OF_RUNS = [
    KubeSeries("kube_pod_created", _POD),
    KubeSeries("kube_pod_deletion_timestamp", _POD),
    KubeSeries("kube_pod_status_reason", (*_POD, "reason"), "mean", where={"reason": "Evicted|Preemption.*|NodeLost"}),
    KubeSeries("kube_pod_status_disruption_reason", (*_POD, "reason"), "mean"),
    KubeSeries("kube_pod_container_status_terminated_reason", (*_POD, "reason"), "mean", where={"reason": "OOMKilled"}),
]
"""These say how long a pod waited, and how it ended."""

_POD_INFO = KubeSeries(
    "kube_pod_info", (*_POD, "node", "created_by_kind", "created_by_name", "priority_class"), is_timed=True
)

KUBE_SERIES = [
    KubeSeries("kube_node_info", ("node",), "samples", is_timed=True),
    KubeSeries("kube_node_status_capacity", ("node", "resource"), "samples", is_timed=True, where={"resource": "cpu"}),
    KubeSeries("kube_node_status_capacity", ("node", "resource"), where={"resource": "memory|nvidia_com_gpu"}),
    KubeSeries("kube_node_labels", ("node",)),
    KubeSeries("kube_namespace_labels", ("namespace",)),
    _POD_INFO,
    KubeSeries("kube_pod_labels", _POD),
    KubeSeries("kube_pod_status_phase", (*_POD, "phase"), "mean"),
    KubeSeries("kube_pod_status_scheduled_time", _POD),
    KubeSeries("kube_pod_start_time", _POD),
    KubeSeries("kube_pod_completion_time", _POD),
    *_OF_RUNS,
    KubeSeries("kube_pod_container_resource_requests", (*_POD, "container", "resource"), "mean"),
    KubeSeries("kube_pod_init_container_resource_requests", (*_POD, "container", "resource"), "mean"),
    KubeSeries("kube_pod_init_container_info", (*_POD, "container", "restart_policy")),
    KubeSeries("kube_pod_overhead_cpu_cores", _POD),
    KubeSeries("kube_pod_overhead_memory_bytes", _POD),
    KubeSeries("kube_pod_owner", (*_POD, *_OWNER)),
    KubeSeries("kube_replicaset_owner", ("namespace", "replicaset", *_OWNER)),
    KubeSeries("kube_job_owner", ("namespace", "job_name", *_OWNER)),
    KubeSeries("kube_pod_spec_volumes_persistentvolumeclaims_info", (*_POD, "persistentvolumeclaim")),
    KubeSeries(
        "kube_persistentvolumeclaim_info",
        ("namespace", "persistentvolumeclaim", "storageclass", "volumename"),
        is_timed=True,
    ),
    KubeSeries("kube_persistentvolumeclaim_resource_requests_storage_bytes", ("namespace", "persistentvolumeclaim")),
    KubeSeries("kube_persistentvolume_capacity_bytes", ("persistentvolume",), is_timed=True),
    KubeSeries("kube_persistentvolume_info", ("persistentvolume", "storageclass")),
    # Each start of a container has an id of its own.
    *(
        KubeSeries("container_cpu_usage_seconds_total", (*_CONTAINER, "id", "cpu", "node"), "rate", True, cgroup)
        for cgroup in _CGROUPS
    ),
    *(KubeSeries("container_memory_working_set_bytes", (*_CONTAINER, "id"), "mean", where=one) for one in _CGROUPS),
]

POD_SERIES = [
    KubeSeries("kube_pod_labels", _POD),
    KubeSeries("kube_namespace_labels", ("namespace",)),
    KubeSeries("kube_pod_status_phase", (*_POD, "phase"), "mean", where={"phase": "Pending|Running|Succeeded|Failed"}),
    _POD_INFO,
    *_OF_RUNS,
    KubeSeries("kube_pod_status_scheduled_time", _POD),
    KubeSeries("kube_pod_completion_time", _POD),
    *(
        KubeSeries(f"kube_pod_{kind}_resource_requests", (*_POD, "container", "resource"), where=_CPU_AND_MEMORY)
        for kind in ("container", "init_container")
    ),
]
"""OpenCost's answers blur these or leave them out. They are stored with the samples, under `pods:` and their name."""
