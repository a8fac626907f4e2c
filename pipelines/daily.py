"""Declares the assets that have a partition for each day: the sources' stored inputs, usage and daily facts."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import Any

import dagster as dg

from finops.closing.periods import Periods
from finops.config.workspace import Workspace
from finops.engine.catalog import STAGES
from finops.pipeline.days import runnable
from finops.pipeline.runner import Built, Runner
from finops.sources.kinds import SOURCE_KINDS
from finops.stages.ingest import BILLS, ingest
from finops.stages.lineage import DAILY_ASSETS, asset_parents
from finops.store.snapshots import Tables
from pipelines.resources import WorkspaceResource

ASSET_OF_STEP = {name: kind.asset for name, kind in SOURCE_KINDS.items()} | {BILLS: "bill_inputs"} | DAILY_ASSETS
_ROW_COUNT = "dagster/partition_row_count"
_BACKFILL = dg.BackfillPolicy.multi_run(max_partitions_per_run=31)
_MOST_DAYS_PER_STEP = 8
_AFTER = {"after": dg.In(dg.Nothing)}


def daily_assets(days: dg.DailyPartitionsDefinition, *, has_workers: bool) -> list[dg.AssetsDefinition]:
    described = {name: f"{kind.description}, merged into the stored inputs." for name, kind in SOURCE_KINDS.items()}
    described[BILLS] = "Rows of outside bills, summed by day. A new delivery replaces the stored month."
    sources = [_source_asset(kind, description, days) for kind, description in described.items()]
    stage_asset = _divided_asset if has_workers else _stage_asset
    return sources + [stage_asset(stage, days) for stage in DAILY_ASSETS]


def materialisations(built: list[Built]) -> Iterator[dg.AssetMaterialization]:
    """Tells Dagster of the days that a step had to bring up to date besides its own."""
    for one in built:
        metadata = _metadata(one.step, one.tables) if one.tables else {}
        yield dg.AssetMaterialization(ASSET_OF_STEP[one.step], partition=str(one.day), metadata=metadata)


def _days(workspace: Workspace, keys: Iterable[str]) -> list[date]:
    return runnable(workspace, [date.fromisoformat(key) for key in keys])


def _metadata(stage: str, tables: Tables) -> dict[str, Any]:
    if stage == "usage":
        return {_ROW_COUNT: tables.rows("pod_holding")}
    findings = tables.rows("day_finding")
    return {_ROW_COUNT: tables.rows("holding"), "price_book_cost": tables.notes["cost"], "findings": findings}


def _source_asset(kind: str, description: str, days: dg.DailyPartitionsDefinition) -> dg.AssetsDefinition:
    @dg.asset(
        name=ASSET_OF_STEP[kind],
        description=description,
        group_name="ingest",
        kinds={"parquet"},
        partitions_def=days,
        backfill_policy=_BACKFILL,
    )
    def source(context: dg.AssetExecutionContext, workspace: WorkspaceResource) -> dg.MaterializeResult[None]:
        with workspace.opened() as opened:
            for day, rows in ingest(opened, kind, _days(opened, context.partition_keys), workspace.options):
                context.add_asset_metadata({_ROW_COUNT: rows}, partition_key=str(day))
        return dg.MaterializeResult()

    return source


def _declaration(stage: str, days: dg.DailyPartitionsDefinition) -> dict[str, Any]:
    return {
        "name": DAILY_ASSETS[stage],
        "description": STAGES[stage].purpose,
        "group_name": "allocate",
        "kinds": {"duckdb"},
        "partitions_def": days,
        "backfill_policy": _BACKFILL,
    }


def _build(
    context: dg.AssetExecutionContext, workspace: WorkspaceResource, stage: str, keys: Iterable[str]
) -> dict[date, Tables]:
    with workspace.opened() as opened:
        runner, days = Runner(Periods(opened), workspace.options), _days(opened, keys)
        done = dict(runner.usage(days) if stage == "usage" else runner.facts(days, allow_gaps=workspace.allow_gaps))
    for event in materialisations([one for one in runner.built if one.step != stage]):
        context.log_event(event)
    return done


def _materialise(context: dg.AssetExecutionContext, workspace: WorkspaceResource, stage: str) -> None:
    for day, tables in _build(context, workspace, stage, context.partition_keys).items():
        context.add_asset_metadata(_metadata(stage, tables), partition_key=str(day))


def _stage_asset(stage: str, days: dg.DailyPartitionsDefinition) -> dg.AssetsDefinition:
    def daily(context: dg.AssetExecutionContext, workspace: WorkspaceResource) -> dg.MaterializeResult[None]:
        _materialise(context, workspace, stage)
        return dg.MaterializeResult()

    asset: dg.AssetsDefinition = dg.asset(daily, deps=asset_parents()[DAILY_ASSETS[stage]], **_declaration(stage, days))
    return asset


def divided(keys: Sequence[str]) -> list[Sequence[str]]:
    """Divides a run's days into two or more ranges of about equal length. A single day gets none, and no extra step."""
    count = max(2, math.ceil(len(keys) / _MOST_DAYS_PER_STEP))
    edges = (len(keys) * number // count for number in range(count + 1))
    return [keys[start:end] for start, end in pairwise(edges)] if len(keys) > 1 else []


def _divided_asset(stage: str, days: dg.DailyPartitionsDefinition) -> dg.AssetsDefinition:
    """Each range of days is built by a step that any worker can take. The last step finds them built, and reports."""
    parents = asset_parents()[DAILY_ASSETS[stage]]

    @dg.op(name=f"divide_{stage}", ins=dict.fromkeys(parents, dg.In(dg.Nothing)), out=dg.DynamicOut(dg.Nothing))
    def divide(context: dg.AssetExecutionContext) -> Iterator[dg.DynamicOutput[None]]:
        # The step's name carries its days, so the workers need no storage for values that they pass on.
        for keys in divided(context.partition_keys):
            yield dg.DynamicOutput(None, mapping_key=f"{keys[0]}_to_{keys[-1]}".replace("-", "_"))

    @dg.op(name=f"build_{stage}", ins=_AFTER, out=dg.Out(dg.Nothing))
    def build(context: dg.AssetExecutionContext, workspace: WorkspaceResource) -> None:
        first, last = str(context.get_mapping_key()).replace("_", "-").split("-to-")
        _build(context, workspace, stage, [key for key in context.partition_keys if first <= key <= last])

    @dg.op(name=f"report_{stage}", ins=_AFTER, out=dg.Out(dg.Nothing))
    def report(context: dg.AssetExecutionContext, workspace: WorkspaceResource) -> None:
        _materialise(context, workspace, stage)

    @dg.graph_asset(ins={name: dg.AssetIn(dagster_type=dg.Nothing) for name in parents}, **_declaration(stage, days))
    def daily(**upstream: Any) -> Any:
        return report(after=divide(**upstream).map(lambda one: build(after=one)).collect())

    return daily
