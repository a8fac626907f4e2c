"""The series whose raw samples are stored, whatever the source of holdings."""

from finops.config.sources import Prometheus

_METRICS = (
    "DCGM_FI_PROF_(GR_ENGINE|PIPE_TENSOR|DRAM)_ACTIVE",
    "DCGM_FI_PROF_(GR_ENGINE|TENSOR|DRAM)_UTIL_RATIO",
    "DCGM_FI_DEV_GPU_UTIL(_RATIO)?",
    "DCGM_FI_DEV_(POWER_USAGE|BOARD_POWER_WATTS|TOTAL_ENERGY_CONSUMPTION|GPU_ENERGY_JOULES_TOTAL)",
    "DCGM_FI_DEV_FB_(USED|FREE)(_BYTES)?",
    "kueue_cluster_queue_(nominal_quota|resource_usage)",
    "vllm:(prompt_tokens|prompt_tokens_cached|generation_tokens)_total",
)


def gpu_series(source: Prometheus) -> list[dict[str, str]]:
    """Label patterns of the series that are stored."""
    return [
        {"__name__": "|".join(_METRICS)},
        {"__name__": "kube_pod_container_resource_requests", "resource": "nvidia_com_.*"},
        {"__name__": "kube_pod_info", "pod": source.exporter_pods},
    ]
