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
from pipelines.names import Names
from pipelines.resources import workspace_of

ASSET_OF_STEP = {name: kind.asset for name, kind in SOURCE_KINDS.items()} | {BILLS: "bill_inputs"} | DAILY_ASSETS
_ROW_COUNT = "dagster/partition_row_count"
_BACKFILL = dg.BackfillPolicy.multi_run(max_partitions_per_run=31)
_MOST_DAYS_PER_STEP = 8
_AFTER = {"after": dg.In(dg.Nothing)}


def daily_assets(names: Names, days: dg.DailyPartitionsDefinition, *, has_workers: bool) -> list[dg.AssetsDefinition]:
    described = {name: f"{kind.description}, merged into the stored inputs." for name, kind in SOURCE_KINDS.items()}
    described[BILLS] = "Rows of outside bills, summed by day. A new delivery replaces the stored month."
    sources = [_source_asset(names, kind, description, days) for kind, description in described.items()]
    stage_asset = _divided_asset if has_workers else _stage_asset
    return sources + [stage_asset(names, stage, days) for stage in DAILY_ASSETS]


def materialisations(built: list[Built], names: Names) -> Iterator[dg.AssetMaterialization]:
    """Tells Dagster of the days that a step had to bring up to date besides its own."""
    for one in built:
        metadata = _metadata(one.step, one.tables) if one.tables else {}
        yield dg.AssetMaterialization(names.key(ASSET_OF_STEP[one.step]), partition=str(one.day), metadata=metadata)


def _days(workspace: Workspace, keys: Iterable[str]) -> list[date]:
    return runnable(workspace, [date.fromisoformat(key) for key in keys])


def _metadata(stage: str, tables: Tables) -> dict[str, Any]:
    if stage == "usage":
        return {_ROW_COUNT: tables.rows("pod_holding")}
    findings = tables.rows("day_finding")
    return {_ROW_COUNT: tables.rows("holding"), "price_book_cost": tables.notes["cost"], "findings": findings}


def _source_asset(names: Names, kind: str, description: str, days: dg.DailyPartitionsDefinition) -> dg.AssetsDefinition:
    @dg.asset(
        key=names.key(ASSET_OF_STEP[kind]),
        description=description,
        group_name=names.of("ingest"),
        kinds={"parquet"},
        partitions_def=days,
        backfill_policy=_BACKFILL,
        required_resource_keys={names.resource},
    )
    def source(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        workspace = workspace_of(context, names)
        with workspace.opened() as opened:
            for day, rows in ingest(opened, kind, _days(opened, context.partition_keys), workspace.options):
                context.add_asset_metadata({_ROW_COUNT: rows}, partition_key=str(day))
        return dg.MaterializeResult()

    return source


def _declaration(names: Names, stage: str, days: dg.DailyPartitionsDefinition) -> dict[str, Any]:
    return {
        "key": names.key(DAILY_ASSETS[stage]),
        "description": STAGES[stage].purpose,
        "group_name": names.of("allocate"),
        "kinds": {"duckdb"},
        "partitions_def": days,
        "backfill_policy": _BACKFILL,
    }


def _build(context: dg.AssetExecutionContext, names: Names, stage: str, keys: Iterable[str]) -> dict[date, Tables]:
    workspace = workspace_of(context, names)
    with workspace.opened() as opened:
        runner, days = Runner(Periods(opened), workspace.options), _days(opened, keys)
        done = dict(runner.usage(days) if stage == "usage" else runner.facts(days, allow_gaps=workspace.allow_gaps))
    for event in materialisations([one for one in runner.built if one.step != stage], names):
        context.log_event(event)
    return done


def _materialise(context: dg.AssetExecutionContext, names: Names, stage: str) -> None:
    for day, tables in _build(context, names, stage, context.partition_keys).items():
        context.add_asset_metadata(_metadata(stage, tables), partition_key=str(day))


def _stage_asset(names: Names, stage: str, days: dg.DailyPartitionsDefinition) -> dg.AssetsDefinition:
    def daily(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        _materialise(context, names, stage)
        return dg.MaterializeResult()

    parents, declared = names.keys(asset_parents()[DAILY_ASSETS[stage]]), _declaration(names, stage, days)
    asset: dg.AssetsDefinition = dg.asset(daily, deps=parents, required_resource_keys={names.resource}, **declared)
    return asset


def divided(keys: Sequence[str]) -> list[Sequence[str]]:
    """Divides a run's days into two or more ranges of about equal length. A single day gets none, and no extra step."""
    count = max(2, math.ceil(len(keys) / _MOST_DAYS_PER_STEP))
    edges = (len(keys) * number // count for number in range(count + 1))
    return [keys[start:end] for start, end in pairwise(edges)] if len(keys) > 1 else []


def _divided_asset(names: Names, stage: str, days: dg.DailyPartitionsDefinition) -> dg.AssetsDefinition:
    """Each range of days is built by a step that any worker can take. The last step finds them built, and reports."""
    parents = asset_parents()[DAILY_ASSETS[stage]]
    ins = {name: dg.AssetIn(names.key(name), dagster_type=dg.Nothing) for name in parents}
    after: dict[str, Any] = {"ins": _AFTER, "out": dg.Out(dg.Nothing), "required_resource_keys": {names.resource}}

    @dg.op(name=names.of(f"divide_{stage}"), ins=dict.fromkeys(ins, dg.In(dg.Nothing)), out=dg.DynamicOut(dg.Nothing))
    def divide(context: dg.AssetExecutionContext) -> Iterator[dg.DynamicOutput[None]]:
        # The step's name carries its days, so the workers need no storage for values that they pass on.
        for keys in divided(context.partition_keys):
            yield dg.DynamicOutput(None, mapping_key=f"{keys[0]}_to_{keys[-1]}".replace("-", "_"))

    @dg.op(name=names.of(f"build_{stage}"), **after)
    def build(context: dg.AssetExecutionContext) -> None:
        first, last = str(context.op_execution_context.get_mapping_key()).replace("_", "-").split("-to-")
        _build(context, names, stage, [key for key in context.partition_keys if first <= key <= last])

    @dg.op(name=names.of(f"report_{stage}"), **after)
    def report(context: dg.AssetExecutionContext) -> None:
        _materialise(context, names, stage)

    @dg.graph_asset(ins=ins, **_declaration(names, stage, days))
    def daily(**upstream: Any) -> Any:
        return report(after=divide(**upstream).map(lambda one: build(after=one)).collect())

    return daily
