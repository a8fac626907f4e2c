"""The series whose raw samples are stored, whatever the source of holdings."""

from finops.config.sources import Prometheus
from finops.sources.gpu_annotations import KEYS, SIZES

_METRICS = (
    "DCGM_FI_PROF_(GR_ENGINE|PIPE_TENSOR|DRAM)_ACTIVE",
    "DCGM_FI_PROF_(GR_ENGINE|TENSOR|DRAM)_UTIL_RATIO",
    "DCGM_FI_DEV_GPU_UTIL(_RATIO)?",
    "DCGM_FI_DEV_(POWER_USAGE|BOARD_POWER_WATTS|TOTAL_ENERGY_CONSUMPTION|GPU_ENERGY_JOULES_TOTAL)",
    "DCGM_FI_DEV_FB_(USED|FREE)(_BYTES)?",
    # AMD's exporter, with any prefix.
    "(.+_)?gpu_(gfx_activity|energy_consumed|power_usage|package_power|used_vram)",
    "hami_(vgpu_memory_allocated_bytes|vgpu_core_allocated_ratio|gpu_memory_limit_bytes)",
    "vGPU(Memory|Core)Allocated|GPUDeviceMemoryLimit",
    "kube_pod_resourceclaim_info",
    "kueue_cluster_queue_(nominal_quota|resource_usage)",
    "vllm:(prompt_tokens|prompt_tokens_cached|generation_tokens)_total",
)
_RESOURCES = "kube_pod_container_resource_requests|kube_node_status_capacity"
_SIZES = [f"annotation_{key}" for key in SIZES]
_ANNOTATIONS = {f"annotation_{key}" for key in KEYS}


def gpu_series(source: Prometheus) -> list[dict[str, str]]:
    """Label patterns of the series that are stored."""
    return [
        {"__name__": "|".join(_METRICS)},
        # Every extended resource, as `gpu_resources` may name any of them later. Storage and hugepages are in bytes.
        {"__name__": _RESOURCES, "resource": ".+_.+", "unit": "integer|"},
        # A series with several sizes is asked for only by its first.
        *(
            {"__name__": "kube_pod_annotations", **dict.fromkeys(_SIZES[:place], ""), name: ".+"}
            for place, name in enumerate(_SIZES)
        ),
        {"__name__": "kube_pod_info", "pod": source.exporter_pods},
    ]


def stored_labels(labels: dict[str, str]) -> dict[str, str]:
    """Annotations are free text, and AMD's exporter names the user of a Slurm job."""
    return {
        name: value
        for name, value in labels.items()
        if (name in _ANNOTATIONS if name.startswith("annotation_") else name != "job_user")
    }
