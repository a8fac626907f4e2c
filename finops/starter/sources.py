"""This module surveys the sources that `finops init` is given, and decides which clusters they make."""

import re
from dataclasses import replace
from typing import Any

from finops.common.days import DAY, now
from finops.common.errors import SourceError
from finops.sources.prometheus.engine_series import PROMPT_TOKENS
from finops.starter.exporters import CARD_METRICS, exported_cards
from finops.starter.kubernetes import LOOK_BACK, reported_moments, survey_kubernetes
from finops.starter.probe import Probe, exported, open_probe
from finops.starter.slurm import SlurmCluster, read_cluster, survey_slurm
from finops.starter.survey import Note, Survey


def survey_sources(prometheus: dict[str, Any] | None, slurm_prefix: list[str] | None, name: str | None) -> Survey:
    """`prometheus` has that source's settings, and `slurm_prefix` the words that come before Slurm's commands."""
    slurm = None if slurm_prefix is None else read_cluster(slurm_prefix)
    if prometheus is None:
        assert slurm
        return _named(survey_slurm(slurm, {}), name)
    with open_probe(prometheus) as probe:
        moments = reported_moments(probe)
        pods = _named(survey_kubernetes(probe, moments, prometheus), name) if moments else None
        if slurm:
            return _with_slurm(probe, prometheus, slurm, pods, name)
        if not pods:
            raise SourceError(_nothing_seen(probe))
        return pods


def _nothing_seen(probe: Probe) -> str:
    cure = "Install kube-state-metrics and scrape it, or name the Prometheus that does."
    if probe.source.selector:
        cure = "Check --selector, or leave it out to see the clusters that there are."
    elif probe.labels(f"count({probe.select(CARD_METRICS)})", now()):
        cure += " It does have GPU series: if Slurm schedules those cards, add --slurm."
    return f"{probe.place} has no kube_node_status_capacity in the last {LOOK_BACK // DAY} days. {cure}"


def _named(survey: Survey, given: str | None, taken: str = "") -> Survey:
    """A cluster's name also names a folder."""
    own = re.sub(r"[^\w.-]+", "-", survey.clusters[0]["name"], flags=re.ASCII).strip("_.-")[:70]
    name = given or own or "main"
    name += "-slurm" if name.lower() == taken.lower() else ""
    nodes = [replace(node, cluster=name) for node in survey.nodes]
    return replace(survey, clusters=[survey.clusters[0] | {"name": name}], nodes=nodes)


def _with_slurm(
    probe: Probe, prometheus: dict[str, Any], slurm: SlurmCluster, pods: Survey | None, name: str | None
) -> Survey:
    cards = exported_cards(probe, now(), slurm.node_names, [])
    jobs = survey_slurm(slurm, cards)
    if pods and _runs_in(slurm, pods, probe):
        cluster = pods.clusters[0] | {"slurm": jobs.clusters[0]["slurm"], "holdings": "prometheus"}
        text = "Slurm's nodes are pods or nodes of this Kubernetes cluster, so both are drafted as one cluster."
        return replace(pods, clusters=[cluster], notes=[Note(text), *pods.notes, *jobs.notes])
    is_measured = bool(set(cards) - {""})
    if is_measured or not pods:
        jobs.clusters[0]["prometheus"] = prometheus
    if not is_measured:
        text = "Prometheus has no recent GPU series of Slurm's nodes, so their use is unmeasured. Scrape dcgm-exporter."
        jobs.notes.append(Note(text))
    if not pods:
        if probe.labels(f"count({probe.select(PROMPT_TOKENS)})", now()):
            jobs.notes.append(Note("Prometheus has inference engines. `finops doctor` drafts a model for their jobs."))
        return _named(jobs, name)
    jobs = _named(jobs, None, taken=pods.clusters[0]["name"])
    if jobs.first_day > pods.first_day:
        jobs.clusters[0]["from"] = jobs.first_day
        jobs.nodes = [replace(node, since=jobs.first_day) for node in jobs.nodes]
    text = (
        "No node of Slurm's is a node or a pod in Kubernetes, so they are drafted as two clusters. If they are the "
        "same machines, keep one cluster and one row for each, or their cost counts twice."
    )
    notes = [Note(text), *pods.notes, *jobs.notes]
    return replace(pods, clusters=pods.clusters + jobs.clusters, nodes=pods.nodes + jobs.nodes, notes=notes)


def _runs_in(slurm: SlurmCluster, pods: Survey, probe: Probe) -> bool:
    series = probe.labels(probe.select("kube_pod_info"), now())
    names = {exported(one, "pod") for one in series}
    # An operator names a worker gpu-0, and its pod slurm-worker-gpu-0.
    names |= {name.partition("worker-")[2] for name in names} | {node.name.partition(".")[0] for node in pods.nodes}
    addresses = {one["pod_ip"] for one in series if one.get("pod_ip")}
    return any(
        node["NodeName"].lower().partition(".")[0] in names or node.get("NodeAddr") in addresses for node in slurm.nodes
    )
