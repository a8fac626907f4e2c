"""The doctor says whether each cluster's sources show health and waiting."""

from collections.abc import Iterator
from typing import Any

from finops.common.errors import listing
from finops.config.settings import Settings
from finops.config.slurm import Slurm
from finops.doctor.advice import Advice, as_yaml
from finops.engine.database import Engine
from finops.sources.prometheus.sight import queues_among, what_is_missing
from finops.sources.slurm.answer import SAVE_AGAIN
from finops.sources.slurm.outages import LISTINGS

_DISRUPTIONS = "kube_pod_status_disruption_reason"


def health_and_waiting(engine: Engine, settings: Settings) -> Iterator[Advice]:
    slurms = {one.name: one.slurm for one in settings.clusters}
    waives = any("node_failed" in policy.waive for policy in settings.policy)
    for trait in engine.read("cluster_trait"):
        name = trait["cluster"]
        found = list(_of_pods(trait) if trait["pod_source"] else ())
        found += _of_jobs(trait, source) if (source := slurms[name]) else ()
        yield from found or [Advice("ok", f"{name} shows which nodes are down, and which work waits.")]
        if waives and trait["pod_source"] and _DISRUPTIONS not in trait["metrics"]:
            yield Advice(
                "note",
                f"{name} had no {_DISRUPTIONS} that day. Before kube-state-metrics 2.20 it never has, and a run that "
                "loses its node then ends as unknown and is not refunded.",
            )
        if queues := queues_among(trait["metrics"]):
            yield Advice("ok", f"{name} shows the queues of {listing(queues)}.")


def _of_pods(trait: dict[str, Any]) -> Iterator[Advice]:
    name = trait["cluster"]
    if not trait["has_prometheus"]:
        yield Advice("note", f"{name} has no prometheus, so nothing shows down nodes, waiting pods or how a pod ended.")
    else:
        yield from (Advice("note", f"{name}: {text}") for text in what_is_missing(trait["metrics"]))


def _of_jobs(trait: dict[str, Any], source: Slurm) -> Iterator[Advice]:
    name = trait["cluster"]
    for one in (one for one in LISTINGS if one.entity not in trait["listings"]):
        text = f"{name} has no list of {one.entity}s from sacctmgr, so down nodes cannot be told from free ones."
        if patterns := getattr(source, one.setting):
            yield Advice("note", f"{text} No file of that day matches {listing(patterns)}. Save `{one.command}`.")
        elif source.files:
            mend = as_yaml({one.setting: f"{one.entity}s/{{date}}*"})
            yield Advice("note", f"{text} Save `{one.command}` each day, and add to `slurm`:", mend)
        else:
            yield Advice("note", f"{text} Check that `{one.command}` works where sacct runs, or set account_command.")
    if not trait["has_waits"]:
        yield Advice("note", f"{name}: sacct's answer lacks Eligible or ReqTRES, so no wait is known. {SAVE_AGAIN}")
