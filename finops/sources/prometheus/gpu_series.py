"""Lists the series whose raw samples are stored, whatever the source of holdings."""

import msgspec

from finops.config.sources import Prometheus
from finops.sources.gpu_annotations import gpu_annotations
from finops.sources.prometheus.engine_series import COUNTERS_AND_GAUGES

_METRICS = (
    "DCGM_FI_PROF_(GR_ENGINE|PIPE_TENSOR|DRAM)_ACTIVE",
    "DCGM_FI_PROF_(GR_ENGINE|TENSOR|DRAM)_UTIL_RATIO",
    "DCGM_FI_DEV_GPU_UTIL(_RATIO)?",
    "DCGM_FI_DEV_(POWER_USAGE|BOARD_POWER_WATTS|TOTAL_ENERGY_CONSUMPTION|GPU_ENERGY_JOULES_TOTAL)",
    "DCGM_FI_DEV_FB_(USED|FREE)(_BYTES)?",
    # AMD's exporter puts a prefix of the site's choice before these names.
    "(.+_)?gpu_(gfx_activity|energy_consumed|power_usage|(average_)?package_power|used_vram)",
    "hami_(vgpu_memory_allocated_bytes|vgpu_core_allocated_ratio|gpu_memory_limit_bytes)",
    "vGPU(Memory|Core|PodsDevice)Allocated|GPUDeviceMemoryLimit",
    "kube_pod_resourceclaim_info",
    "kueue_cluster_queue_(nominal_quota|resource_usage)",
    "volcano_queue_(deserved|allocated)_scalar_resources",
    "kai_queue_(deserved|allocated)_gpus",
)
_RESOURCES = "kube_pod_container_resource_requests|kube_node_status_capacity"
_ANNOTATIONS = "kube_pod_annotations"
_PREFIX = "annotation_"
_DROPPED = ("__name__", "job_user")


def gpu_series(source: Prometheus) -> list[dict[str, str]]:
    """Returns the label patterns of the series that are stored."""
    return [
        {"__name__": "|".join(_METRICS)},
        # Every extended resource is kept, as `gpu_resources` may name any later. The unit excludes storage and
        # hugepages.
        {"__name__": _RESOURCES, "resource": ".+_.+", "unit": "integer|"},
        # A query cannot match the names of labels, and some annotations are named after a container.
        {"__name__": _ANNOTATIONS},
        {"__name__": COUNTERS_AND_GAUGES},
        {"__name__": "kube_pod_info", "pod": source.exporter_pods},
    ]


def stored_labels(metric: str, labels: dict[str, str]) -> str | None:
    """Drops free-text annotations and the user whom AMD's exporter names. Returns None if the series is not stored."""
    kept = gpu_annotations({name.removeprefix(_PREFIX): labels[name] for name in labels if name.startswith(_PREFIX)})
    if metric == _ANNOTATIONS and not kept:
        return None
    others = {name: value for name, value in labels.items() if not name.startswith(_PREFIX) and name not in _DROPPED}
    return msgspec.json.encode(others | {_PREFIX + key: value for key, value in kept.items()}, order="sorted").decode()
