"""This module finds a cluster's inference engines, and the workloads that run them."""

import re
from datetime import datetime

from finops.common.errors import listing
from finops.sources.prometheus.engine_series import PROMPT_TOKENS
from finops.starter.models import SeenEngine
from finops.starter.probe import Labels, Probe, exported
from finops.starter.survey import Note

_PODS_AT_ONCE = 40
_OWNERS = {"ReplicaSet": ("kube_replicaset_owner", "replicaset"), "Job": ("kube_job_owner", "job_name")}


def _pod(labels: Labels) -> tuple[str, str]:
    return (
        exported(labels, "namespace") or labels.get("kubernetes_namespace", ""),
        exported(labels, "pod") or labels.get("kubernetes_pod_name") or labels.get("pod_name", ""),
    )


def survey_engines(probe: Probe, at: datetime, span: str) -> tuple[list[SeenEngine], list[Note]]:
    """Looks back over the `span`, as a model may be scaled to zero now."""

    def seen(metric: str, label: str, values: set[str]) -> list[Labels]:
        wanted = sorted(map(re.escape, values - {""}))
        patterns = ("|".join(wanted[first : first + _PODS_AT_ONCE]) for first in range(0, len(wanted), _PODS_AT_ONCE))
        queries = (f"last_over_time({probe.select(metric, **{label: one})}[{span}])" for one in patterns)
        return [labels for query in queries for labels in probe.labels(query, at)]

    series = probe.labels(f"last_over_time({probe.select(PROMPT_TOKENS)}[{span}])", at)
    names = {_pod(one)[1] for one in series}
    pods = [one for label in ("pod", "exported_pod") for one in seen("kube_pod_info", label, names)]
    above = {
        (exported(one, "namespace"), kind, one[label]): one.get("owner_name", "<none>")
        for kind, (metric, label) in _OWNERS.items()
        for one in seen(metric, label, {pod.get("created_by_name", "") for pod in pods})
    }

    def workload(pod: Labels) -> str:
        kind, creator = pod.get("created_by_kind", ""), pod.get("created_by_name", "")
        found = above.get((_pod(pod)[0], kind, creator), ""), "" if kind == "Node" else creator, _pod(pod)[1]
        return next(name for name in found if name not in ("", "<none>"))

    engines, unplaced = [], set()
    for one in series:
        (namespace, name), served = _pod(one), exported(one, "model_name")
        own = [pod for pod in pods if name and _pod(pod)[1] == name and namespace in ("", _pod(pod)[0])]
        engines += [SeenEngine(_pod(pod)[0], workload(pod), served) for pod in own[:1]]
        if not own:
            unplaced.add(served or one.get("instance", "an engine"))
    return engines, [_unplaced(sorted(unplaced))] if unplaced else []


def _unplaced(names: list[str]) -> Note:
    return Note(
        f"The series of {listing(names)} name no pod of this cluster, so no model is drafted for them. Scrape the "
        "engine with the labels namespace and pod, as a PodMonitor does, or select it with a model's engine_metrics."
    )
