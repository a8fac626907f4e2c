"""The doctor prices the day from OpenCost and from kube-state-metrics, and says where the two differ."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from finops.common.errors import FinopsError
from finops.common.run_options import RunOptions
from finops.config.sources import Cluster, PodSource
from finops.config.steps import Step
from finops.config.workspace import Workspace
from finops.doctor.advice import Advice
from finops.engine.database import Rows
from finops.sources.kinds import feeds
from finops.stages.facts import open_day
from finops.stages.ingest import fetch
from finops.stages.stored_day import StoredDay
from finops.store.data_folder import DataFolder
from finops.store.masks import Masks

_TITLES = {"opencost": "OpenCost", "prometheus": "kube-state-metrics"}
# The two are scraped at different moments, so each start and end may differ by a minute.
_GPU_HOURS_ALIKE = Decimal("0.02")
_SHARE_ALIKE = Decimal("0.01")
_MOST_SHOWN = 12


class Held(NamedTuple):
    gpu_hours: Decimal = Decimal(0)
    cost: Decimal = Decimal(0)


def compare_sources(workspace: Workspace, day: date, in_use: Rows, scratch: Path, masks: Masks) -> Iterator[Advice]:
    """`in_use` has the rows of `namespace_holding` that the sources in use gave."""
    for cluster in workspace.settings.clusters:
        own, held = cluster.pod_source(day), _by_namespace(in_use, cluster)
        if not (cluster.opencost and cluster.prometheus and own and held):
            continue
        other: PodSource = "prometheus" if own == "opencost" else "opencost"
        masks.save(scratch / cluster.name)
        try:
            compared = _held_by(other, workspace.with_settings(data_dir=str(scratch / cluster.name)), cluster, day)
        except FinopsError as failure:
            yield Advice("note", f"{cluster.name}: {_TITLES[other]} could not be compared. {failure}")
            continue
        if compared:
            opencost, kube = (held, compared) if own == "opencost" else (compared, held)
            yield _difference(cluster.name, own, opencost, kube, workspace.settings.currency)
        else:
            text = f"{cluster.name}: {_TITLES[other]} shows no pods for {day}, so there is nothing to compare."
            yield Advice("note", text)


def _by_namespace(rows: Rows, cluster: Cluster) -> dict[str, Held]:
    return {row["namespace"]: Held(row["gpu_hours"], row["cost"]) for row in rows if row["cluster"] == cluster.name}


def _held_by(source: PodSource, workspace: Workspace, cluster: Cluster, day: date) -> dict[str, Held]:
    steps = [Step[PodSource].model_validate({"from": date.min, "value": source})]
    switched = cluster.model_copy(update={"holdings": steps})
    clusters = [switched if one is cluster else one for one in workspace.settings.clusters]
    workspace = workspace.with_settings(clusters=clusters)
    for feed in (feed for feed in feeds(workspace.settings, day) if feed.owner is switched):
        fetch(workspace, feed, day, RunOptions())
    data = DataFolder(workspace)
    with open_day(data, StoredDay.read(workspace, data, day)) as engine:
        return _by_namespace(engine.read("namespace_holding"), cluster)


def _differ(one: Held, other: Held) -> bool:
    cost_alike = max(_SHARE_ALIKE * max(one.cost, other.cost), Decimal("0.01"))
    return abs(one.gpu_hours - other.gpu_hours) > _GPU_HOURS_ALIKE or abs(one.cost - other.cost) > cost_alike


def _total(held: dict[str, Held]) -> Held:
    return Held(*(sum(column, Decimal(0)) for column in zip(*held.values(), strict=True)))


def _difference(cluster: str, own: str, opencost: dict[str, Held], kube: dict[str, Held], currency: str) -> Advice:
    pairs = {name: (opencost.get(name, Held()), kube.get(name, Held())) for name in sorted({*opencost, *kube})}
    names = sorted(
        (name for name, pair in pairs.items() if _differ(*pair)),
        key=lambda name: [-abs(one - other) for one, other in zip(*pairs[name], strict=True)],
    )
    totals = _total(opencost), _total(kube)
    first, second = (f"{one.gpu_hours:,.2f} GPU-hours ({one.cost:,.2f} {currency} in all)" for one in totals)
    text = f"{cluster}: pods held {first} by OpenCost, and {second} by kube-state-metrics."
    if not names:
        return Advice("ok", f"{text} They agree on every namespace.")
    shown = names[:_MOST_SHOWN]
    width = max(map(len, ["Namespace", *shown]))
    lines = [
        f"{'':<{width}}{'GPU-hours':>12}{'':>20}{currency:>12}",
        f"{'Namespace':<{width}}" + f"{'OpenCost':>12}{'kube-state-metrics':>20}" * 2,
    ]
    for name in shown:
        amounts = zip(*pairs[name], strict=True)
        lines.append(f"{name:<{width}}" + "".join(f"{one:>12,.2f}{other:>20,.2f}" for one, other in amounts))
    if names[_MOST_SHOWN:]:
        lines.append(f"and {len(names) - _MOST_SHOWN} more")
    text += f" The figures come from {_TITLES[own]}."
    if own == "opencost":
        text += " It misses short jobs and short waits; `holdings` changes the source."
    return Advice("note", f"{text} They differ in {len(names)} of {len(pairs)} namespaces:", "\n".join(lines))
