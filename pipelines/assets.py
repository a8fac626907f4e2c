"""The asset graph: sources → daily facts → ledger → tables and exports."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial

import dagster as dg

from finops import schema
from finops.config.workspace import Workspace
from finops.each_day import each_day
from finops.ingest import RunOptions, mending
from finops.model.allocate import allocate_day
from finops.model.books import Books
from finops.model.settle import refresh_days, settle
from finops.publish.release import publish
from finops.run_days import runnable
from pipelines.resources import Progress, WorkspaceResource

Fetch = Callable[[Workspace, str, list[date], RunOptions], Iterator[tuple[date, int]]]

SOURCES = {
    "opencost": "Container and node hours from each cluster's OpenCost, merged into the stored inputs.",
    "prometheus": "Raw DCGM, kube-state-metrics, Kueue and vLLM samples, merged into the stored inputs.",
    "gateway": "Requests from each LLM gateway, without prompts or keys, merged into the stored inputs.",
}
_ROW_COUNT = "dagster/row_count"
_BACKFILL = dg.BackfillPolicy.multi_run(max_partitions_per_run=31)
_TABLES = {name: table for name, table in schema.tables().items() if name != "ledger"}
_GROUPS = {
    "cost": ("team_cost", "namespace_cost", "workload_cost", "dimension_cost", "idle_cost", "node_price", "focus"),
    "tokens": ("token_cost", "model_cost", "team_unit_cost", "deployments", "gateway_requests"),
    "accounting": ("periods", "corrections", "recovered_cost", "depreciation_schedule"),
    "quality": ("coverage", "findings"),
}
_EXPORTED = ("focus", "team_cost", "idle_cost", "model_cost", "budget_status", "waste", "recovered_cost", "findings")

hand_kept = [
    dg.AssetSpec(name, description=description, group_name="settings", kinds=kinds)
    for name, description, kinds in [
        ("price_book", "Capex, opex, the node register and adjustments: the files in pricing/.", {"yaml", "csv"}),
        ("rules", "Teams, models and policy from finops.yaml. A closed month keeps those of its close.", {"yaml"}),
    ]
]


def _days(context: dg.AssetExecutionContext, workspace: Workspace) -> list[date]:
    return runnable(workspace, [date.fromisoformat(key) for key in context.partition_keys])


def has_failed_source(failures: Sequence[dg.DagsterEvent]) -> bool:
    ours = (event.step_failure_data.user_failure_data for event in failures)
    return any(failure and failure.metadata.get("in_source") == dg.MetadataValue.bool(True) for failure in ours)


def _source_asset(kind: str, days: dg.DailyPartitionsDefinition, fetch: Fetch) -> dg.AssetsDefinition:
    @dg.asset(
        name=f"{kind}_inputs",
        description=SOURCES[kind],
        group_name="ingest",
        kinds={"parquet"},
        partitions_def=days,
        backfill_policy=_BACKFILL,
    )
    def source(
        context: dg.AssetExecutionContext, workspace: WorkspaceResource, progress: dg.ResourceParam[Progress]
    ) -> dg.MaterializeResult[None]:
        with workspace.opened() as opened:
            for day, rows in fetch(opened, kind, _days(context, opened), workspace.options):
                context.add_asset_metadata({"dagster/partition_row_count": rows}, partition_key=str(day))
                progress.advance(kind)
        return dg.MaterializeResult()

    return source


def daily_assets(days: dg.DailyPartitionsDefinition, fetch: Fetch) -> list[dg.AssetsDefinition]:
    sources = [_source_asset(kind, days, fetch) for kind in SOURCES]

    @dg.asset(
        deps=[*sources, *hand_kept],
        group_name="allocate",
        kinds={"duckdb"},
        partitions_def=days,
        backfill_policy=_BACKFILL,
    )
    def daily_facts(
        context: dg.AssetExecutionContext, workspace: WorkspaceResource, progress: dg.ResourceParam[Progress]
    ) -> dg.MaterializeResult[None]:
        """Each node's price, who held and used it, and who sent which tokens."""
        with workspace.opened() as opened:
            allocate = partial(allocate_day, Books(opened), allow_gaps=workspace.allow_gaps)
            for day, facts in each_day(
                _days(context, opened), lambda day: mending(opened, workspace.options, partial(allocate, day))
            ):
                metadata = {
                    "dagster/partition_row_count": facts.rows("holding"),
                    "price_book_cost": facts.manifest.notes["cost"],
                    "findings": facts.rows("day_finding"),
                }
                context.add_asset_metadata(metadata, partition_key=str(day))
                progress.advance("allocate")
        return dg.MaterializeResult()

    return [*sources, daily_facts]


@dg.asset(deps=["daily_facts"], group_name="settle", kinds={"duckdb"})
def ledger(workspace: WorkspaceResource, progress: dg.ResourceParam[Progress]) -> dg.MaterializeResult[None]:
    """Every charge and credit: direct cost, tokens at the month's rates, shared and idle cost, and corrections."""
    with workspace.opened() as opened:
        mending(opened, workspace.options, partial(refresh_days, opened))
        months = mending(opened, workspace.options, partial(settle, opened))
    progress.advance("settle")
    return dg.MaterializeResult(
        metadata={
            _ROW_COUNT: sum(month.rows("ledger") for month in months),
            "total_cost": sum(month.manifest.notes["cost"] for month in months),
            "cost_by_month": {month.month: month.manifest.notes["cost"] for month in months},
        }
    )


def _table_spec(table: schema.Table) -> dg.AssetSpec:
    columns = [dg.TableColumn(column.name, column.sql_type, column.description) for column in table.columns]
    return dg.AssetSpec(
        table.name,
        deps=[ledger],
        description=table.description,
        group_name=next((group for group, names in _GROUPS.items() if table.name in names), "efficiency"),
        kinds={"duckdb"},
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
    )


@dg.multi_asset(
    specs=[
        *map(_table_spec, _TABLES.values()),
        dg.AssetSpec(
            "focus_exports",
            deps=_EXPORTED,
            description="FOCUS files and statements for each month, team and namespace, the overview, and journals.",
            group_name="exports",
            kinds={"parquet", "csv", "html"},
        ),
    ],
    check_specs=[
        dg.AssetCheckSpec("sources_are_complete", asset="coverage", description="Each source saw all of each day.")
    ],
)
def published(
    workspace: WorkspaceResource, progress: dg.ResourceParam[Progress]
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    """One step, because the warehouse and the exports are replaced together or not at all."""
    with workspace.opened() as opened:
        release = publish(opened)
    progress.advance("publish")
    for name in _TABLES:
        total = {"total_cost": release.totals[name]} if name in release.totals else {}
        yield dg.MaterializeResult(asset_key=name, metadata={_ROW_COUNT: release.rows[name], **total})
    yield dg.MaterializeResult(
        asset_key="focus_exports",
        metadata={
            _ROW_COUNT: release.rows["focus"],
            "total_cost": release.totals["focus"],
            "months_written": release.months_written,
            "path": dg.MetadataValue.path(opened.exports_dir),
        },
    )
    yield dg.AssetCheckResult(
        passed=not release.sources_with_gaps,
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"gaps": len(release.sources_with_gaps), "latest": release.sources_with_gaps[:20]},
    )
