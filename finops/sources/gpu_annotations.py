"""Picks the annotations by which KAI and Run:ai give a pod a part of a card. No others are stored."""

import re
from collections.abc import Mapping

_SIZES = ("gpu-fraction", "gpu-memory", "gpu-fraction-num-devices", "runai-allocated-gpus")
ALLOW_LIST = (*_SIZES, "received-resource-type", "nvidia.com/container.*")
"""These are spelt as in kube-state-metrics' --metric-annotations-allowlist."""

# Under NvFractions each container has its own, after a prefix that can be configured.
_SIZE = re.compile("|".join(_SIZES).replace("-", "_") + r"|\w+_gpu_memory_(request|limit)")
RECEIVED = "received_resource_type"
"""KAI writes it on every pod that it binds, and only `Fraction` says anything of a shared card."""


def is_size(key: str) -> bool:
    return bool(_SIZE.fullmatch(key))


def gpu_annotations(annotations: Mapping[str, object]) -> dict[str, str]:
    """Keys are spelt as by Prometheus, without a prefix."""
    return {
        key: str(value)
        for key, value in sorted(annotations.items())
        if value and (is_size(key) or (key, value) == (RECEIVED, "Fraction"))
    }
