"""Looks at the last hour. It works in a scratch folder, so that no stored input and no published figure changes."""

import tempfile
from contextlib import suppress
from datetime import UTC, datetime

import msgspec

from finops.common.days import DAY, HOUR, finished_hours, midnight
from finops.common.errors import ConfigError, SourceError, listing
from finops.config.workspace import Workspace
from finops.engine.database import Engine, Rows
from finops.render.rows import encode_json
from finops.sources.kinds import feeds
from finops.sources.prometheus.peaks import hourly_peaks
from finops.stages.facts import open_day, refuse_missing_prices, refuse_unknown_nodes
from finops.stages.ingest import fetch_since
from finops.stages.stored_day import StoredDay
from finops.store.data_folder import DataFolder
from finops.store.masks import new_masks, saved_masks
from finops.store.present import Present
from finops.views.report import NoFiguresError, open_report

_RELATIONS = {
    "cost": "hour_cost",
    "idle": "idle_holder",
    "down": "down_node",
    "waiting": "waiting_team",
    "clusters": "hour_sight",
}


def look_now(workspace: Workspace) -> tuple[Present, SourceError | None]:
    """A source that fails leaves its part unknown. Its failure is returned, to be raised once the rest is shown."""
    settings = workspace.settings
    hour = [*finished_hours(settings.present_day - DAY), *finished_hours(settings.present_day)][-1]
    if not (wanted := [one for one in feeds(settings, hour.date()) if one.kind.owner == "cluster"]):
        raise ConfigError(f"No cluster is read on {hour.date()}. Check the clusters' `from` and `until`.")
    failures = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = workspace.with_settings(data_dir=folder, gateways=[], bills=[])
        (saved_masks(workspace.data_dir) or new_masks(workspace.data_dir)).save(scratch.data_dir)
        for feed in wanted:
            try:
                fetch_since(scratch, feed, hour)
            except SourceError as failure:
                failures.append(str(failure))
        data = DataFolder(scratch)
        stored = StoredDay.read(scratch, data, hour.date())
        with open_day(data, stored, hour.hour + 1) as engine:
            refuse_missing_prices(engine.read, stored)
            refuse_unknown_nodes(workspace, stored.day, engine.read("unknown_node"))
            engine.provide_rows(_earlier(workspace, engine, hour))
            found = {field: _in_order(engine, name) for field, name in _RELATIONS.items()}
    if not failures and (blind := [row["cluster"] for row in found["clusters"] if not row["shows_holders"]]):
        failures.append(f"The sources of {listing(blind)} lack all or part of the hour. `finops doctor` tries them.")
    present = {"start": hour, "end": hour + HOUR, "currency": settings.currency, **found}
    error = SourceError("\n".join(failures)) if failures else None
    return msgspec.json.decode(encode_json(present), type=Present), error


def _in_order(engine: Engine, relation: str) -> Rows:
    engine.build(relation)
    return [
        {name: one.replace(tzinfo=UTC) if isinstance(one, datetime) else one for name, one in row.items()}
        for row in engine.rows(f"from {relation}")
    ]


def _earlier(workspace: Workspace, engine: Engine, hour: datetime) -> dict[str, Rows]:
    """The nightly run has seen all before yesterday, and the server is asked for the rest."""
    idle, start = engine.read("idle_series"), midnight(hour.date()) - DAY
    peaks, episodes = [], []
    for cluster in workspace.settings.clusters:
        own = {(row["metric"], row["labels"]) for row in idle if row["cluster"] == cluster.name}
        # Without an answer, the cards are still shown, as idle for at least the hour.
        with suppress(SourceError):
            found = hourly_peaks(workspace, cluster, {metric for metric, _ in own}, start, hour) if own else ()
            peaks += [row for row in found if (row["metric"], row["labels"]) in own]
    if idle:
        with suppress(NoFiguresError), open_report(workspace) as report:
            query = (
                "select cluster, device, namespace, pod, started_at, ended_at from idle_episodes where ended_at >= ?"
            )
            episodes = report.engine.rows(query, start.replace(tzinfo=None))
    return {"earlier_peak": peaks, "earlier_episode": episodes}
