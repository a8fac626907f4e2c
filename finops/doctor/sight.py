"""The doctor says whether each cluster's sources show health and waiting."""

from collections.abc import Iterator
from typing import Any

from finops.common.errors import listing
from finops.config.settings import Settings
from finops.doctor.advice import Advice, as_yaml
from finops.engine.database import Engine
from finops.sources.prometheus.sight import queues_among, what_is_missing
from finops.sources.slurm.answer import SAVE_AGAIN
from finops.sources.slurm.outages import LISTINGS


def health_and_waiting(engine: Engine, settings: Settings) -> Iterator[Advice]:
    saved = {one.name for one in settings.clusters if one.slurm and one.slurm.files}
    for trait in engine.read("cluster_trait"):
        name = trait["cluster"]
        found = [
            *(_of_pods(trait) if trait["pod_source"] else ()),
            *(_of_jobs(trait, name in saved) if trait["has_slurm"] else ()),
        ]
        yield from found or [Advice("ok", f"{name} shows which nodes are down, and which work waits.")]
        if queues := queues_among(trait["metrics"]):
            yield Advice("ok", f"{name} shows the queues of {listing(queues)}.")


def _of_pods(trait: dict[str, Any]) -> Iterator[Advice]:
    name = trait["cluster"]
    if not trait["has_prometheus"]:
        yield Advice("note", f"{name} has no prometheus, so nothing shows down nodes, waiting pods or how a pod ended.")
    else:
        yield from (Advice("note", f"{name}: {text}") for text in what_is_missing(trait["metrics"]))


def _of_jobs(trait: dict[str, Any], is_saved: bool) -> Iterator[Advice]:
    name = trait["cluster"]
    for one in (one for one in LISTINGS if one.entity not in trait["listings"]):
        text = f"{name} has no list of {one.entity}s from sacctmgr, so down nodes cannot be told from free ones."
        if is_saved:
            mend = as_yaml({one.setting: f"{one.entity}s/{{date}}*"})
            yield Advice("note", f"{text} Save `{one.command}` each day, and add to `slurm`:", mend)
        else:
            yield Advice("note", f"{text} Check that `{one.command}` works where sacct runs, or set account_command.")
    if not trait["has_waits"]:
        yield Advice("note", f"{name}: sacct's answer lacks Eligible or ReqTRES, so no wait is known. {SAVE_AGAIN}")
