"""This module finds the label that names a pod's team, and says what kube-state-metrics must also export."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import yaml

from finops.common.errors import listing
from finops.config.fields import label_key
from finops.sources.gpu_annotations import ALLOW_LIST, is_size
from finops.starter.probe import Labels, Probe, exported
from finops.starter.survey import Note

# A weight says how likely a label of that name is to hold the team. A lighter label needs more pods to win.
_NAME_WEIGHTS = {
    r"(^|_)(team|squad)(_?(name|id))?$": 1.0,
    r"(^|_)(owner|owned_by|department|dept|tenant|business_unit|(research_)?group)$": 0.5,
    r"(^|_)(project|cost_?cent(er|re))(_?(name|id))?$|^(kai_scheduler|runai)_queue$": 0.4,
    r"(^|_)(team|squad)_": 0.3,
}
_NO_TEAM = r"(gpu|pod|node|instance|rollout|worker)_group$|(ray_io|x_k8s_io)_group$"
_KNOWN_SPELLINGS = ("kai.scheduler/queue", "runai/queue")
_CARD_LABELS = {"nvidia_com_gpu_product", "nvidia_com_gpu_count", "nvidia_com_gpu_replicas"}
_KAI_NAMESPACES = {"kai-scheduler", "kai-resource-reservation", "runai", "runai-reservation"}
_KAI_LABELS = ("runai-gpu-group", "runai-gpu-group/*")

Pod = tuple[str, str]


def own_labels(series: Labels, prefix: str = "label_") -> Labels:
    return {key.removeprefix(prefix): value for key, value in series.items() if key.startswith(prefix) and value}


def _pod(series: Labels) -> Pod:
    return exported(series, "namespace"), exported(series, "pod")


@dataclass(frozen=True)
class ClusterLabels:
    """These are the labels of pods and namespaces, with keys as kube-state-metrics spells them."""

    pods: dict[Pod, Labels]
    namespaces: dict[str, Labels]
    annotations: set[str]

    @classmethod
    def read(cls, probe: Probe, at: datetime) -> "ClusterLabels":
        of_pods: dict[Pod, Labels] = {_pod(one): {} for one in probe.labels(probe.select("kube_pod_info"), at)}
        of_namespaces: dict[str, Labels] = defaultdict(dict)
        for one in probe.labels(probe.select("kube_pod_labels"), at):
            of_pods.setdefault(_pod(one), {}).update(own_labels(one))
        for one in probe.labels(probe.select("kube_namespace_labels"), at):
            of_namespaces[exported(one, "namespace")].update(own_labels(one))
        annotated = probe.labels(probe.select("kube_pod_annotations"), at)
        return cls(of_pods, dict(of_namespaces), {key for one in annotated for key in own_labels(one, "annotation_")})

    @property
    def keys(self) -> list[str]:
        return sorted({key for labels in (*self.pods.values(), *self.namespaces.values()) for key in labels})

    def values(self, key: str) -> list[str]:
        """There is one value for each pod that has the label, itself or through its namespace."""
        found = (labels.get(key) or self.namespaces.get(pod[0], {}).get(key) for pod, labels in self.pods.items())
        return list(filter(None, found))

    @property
    def has_reservations(self) -> bool:
        return any(pod.startswith("gpu-reservation-") for _, pod in self.pods)

    @property
    def has_kai(self) -> bool:
        return any(namespace in _KAI_NAMESPACES for namespace, _ in self.pods) or any(
            key.startswith(("runai_gpu_group", "kai_scheduler_")) for key in self.keys
        )


def _name_weight(key: str) -> float:
    if re.search(_NO_TEAM, key):
        return 0
    return next((weight for pattern, weight in _NAME_WEIGHTS.items() if re.search(pattern, key)), 0)


def propose_team_label(cluster: ClusterLabels) -> tuple[str, Note]:
    scores = {key: _name_weight(key) * (len(cluster.values(key)) + 0.5) for key in cluster.keys if _name_weight(key)}
    if not scores:
        seen = (
            f"None of the labels in Prometheus looks like a team's ({listing(cluster.keys, 12)})."
            if cluster.keys
            else "Prometheus has no labels of pods or namespaces, so whether they name a team is unknown."
        )
        return "team", Note(
            f"{seen} teams.label is `team` for now: if yours is another, change it there and in the allow-list below. "
            "Until it is exported, pods are charged to __unowned__; `finops doctor` drafts a rule for each namespace."
        )
    best, *others = sorted(scores, key=lambda key: (-scores[key], len(key)))
    values = cluster.values(best)
    text = (
        f"The team label is taken to be {best}: {len(values)} of {len(cluster.pods)} pods have it, themselves or "
        f"through their namespace ({listing(sorted(set(values)), 5)})."
    )
    if others:
        choices = listing([f"{key} ({len(cluster.values(key))} pods)" for key in others], 5)
        text += f" For another, such as {choices}, change teams.label."
    return best, Note(text)


def _likely_spelling(key: str) -> str:
    known = next((one for one in _KNOWN_SPELLINGS if label_key(one) == key), None)
    parts = re.fullmatch(r"(\w+_(?:com|io|org|net|ai|dev|edu))_(\w+)", key)
    return known or (f"{parts[1].replace('_', '.')}/{parts[2].replace('_', '-')}" if parts else key)


def allow_list(team_label: str, *, has_nvidia: bool, has_kai: bool, needs_namespaces: bool) -> str:
    """The lists are given twice, as flags and as Helm values."""
    team = _likely_spelling(team_label)
    labels = [f"pods=[{','.join([team, *_KAI_LABELS]) if has_kai else team}]"]
    labels += [f"namespaces=[{team}]"] if needs_namespaces else []
    # Some of NVIDIA's labels are named after a MIG profile, so no list of names has them all.
    labels += ["nodes=[*]"] if has_nvidia else []
    flags, values = [f"--metric-labels-allowlist={','.join(labels)}"], {"metricLabelsAllowlist": labels}
    if has_kai:
        annotations = f"pods=[{','.join(ALLOW_LIST)}]"
        flags.append(f"--metric-annotations-allowlist={annotations}")
        values["metricAnnotationsAllowList"] = [annotations]
    helm = yaml.safe_dump({"kube-state-metrics": values}, sort_keys=False, width=10**9).rstrip()
    return "\n".join([*flags, "# or, in the values of kube-prometheus-stack:", helm])


def _lacks_mig_labels(labels: Labels) -> bool:
    """A node that has all its labels has `mig.capable`, also where no card is partitioned."""
    return labels.get("nvidia_com_mig_strategy") == "mixed" and not any(
        re.fullmatch(r"nvidia_com_mig_(capable|\w+_count)", key) for key in labels
    )


def missing_allow_list(cluster: ClusterLabels, team_label: str, nvidia_nodes: list[Labels]) -> Iterator[Note]:
    has_team = team_label in cluster.keys
    # A namespace's label counts only for the pods that have none of their own.
    needs_namespaces = not (has_team and all(team_label in labels for labels in cluster.pods.values()))
    node_keys = {key for labels in nvidia_nodes for key in labels}
    is_there = {
        "the team label of pods": has_team and any(cluster.pods.values()),
        "the team label of namespaces": not needs_namespaces or (has_team and any(cluster.namespaces.values())),
        "the GPU labels of nodes": not nvidia_nodes or node_keys >= _CARD_LABELS,
        "the labels that count MIG instances": not any(map(_lacks_mig_labels, nvidia_nodes)),
        "KAI's annotations, without which shared cards are unobserved": not cluster.has_kai
        or any(map(is_size, cluster.annotations)),
        "the label that says who shares a card": not cluster.has_reservations or "runai_gpu_group" in cluster.keys,
    }
    if missing := [what for what, there in is_there.items() if not there]:
        spelling = _likely_spelling(team_label)
        caveat = f" Check that {spelling} is how Kubernetes spells it: Prometheus shows every sign as _."
        yield Note(
            f"Prometheus lacks {'; '.join(missing)}. Add this to the lists of kube-state-metrics, keeping any keys "
            f"that they have. It counts from then on, not for earlier days.{caveat if '_' in team_label else ''}",
            allow_list(
                team_label, has_nvidia=bool(nvidia_nodes), has_kai=cluster.has_kai, needs_namespaces=needs_namespaces
            ),
        )
