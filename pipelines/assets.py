"""The asset graph: sources → daily facts → ledger → tables and exports."""

from collections.abc import Iterator
from datetime import date
from functools import partial

import dagster as dg

from finops import schema
from finops.config.workspace import Workspace
from finops.each_day import each_day
from finops.ingest import ingest
from finops.model.allocate import allocate_day
from finops.model.books import Books
from finops.model.settle import refresh_days, settle
from finops.publish.release import publish
from finops.run_days import runnable
from pipelines.resources import Progress, WorkspaceResource

SOURCES = {
    "opencost": "Container and node hours from each cluster's OpenCost, merged into the stored inputs.",
    "prometheus": "Raw DCGM, kube-state-metrics, Kueue and vLLM samples, merged into the stored inputs.",
    "gateway": "Requests from each LLM gateway, without prompts or keys, merged into the stored inputs.",
}
_ROW_COUNT = "dagster/row_count"
_BACKFILL = dg.BackfillPolicy.multi_run(max_partitions_per_run=31)
_TABLES = {name: table for name, table in schema.tables().items() if name != "ledger"}


def _days(context: dg.AssetExecutionContext, workspace: Workspace) -> list[date]:
    return runnable(workspace, [date.fromisoformat(key) for key in context.partition_keys])


def _source_asset(kind: str, days: dg.DailyPartitionsDefinition) -> dg.AssetsDefinition:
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
            for day, rows in ingest(opened, kind, _days(context, opened), workspace.options):
                context.add_asset_metadata({"dagster/partition_row_count": rows}, partition_key=str(day))
                progress.advance(kind)
        return dg.MaterializeResult()

    return source


def daily_assets(days: dg.DailyPartitionsDefinition) -> list[dg.AssetsDefinition]:
    sources = [_source_asset(kind, days) for kind in SOURCES]

    @dg.asset(deps=sources, group_name="allocate", kinds={"duckdb"}, partitions_def=days, backfill_policy=_BACKFILL)
    def daily_facts(
        context: dg.AssetExecutionContext, workspace: WorkspaceResource, progress: dg.ResourceParam[Progress]
    ) -> dg.MaterializeResult[None]:
        """Each node's price, who held and used it, and who sent which tokens."""
        with workspace.opened() as opened:
            allocate = partial(allocate_day, Books(opened), allow_gaps=workspace.allow_gaps)
            for day, facts in each_day(_days(context, opened), allocate):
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
    """Every charge and credit: direct cost, tokens at the month's rates, and shared and idle cost spread."""
    with workspace.opened() as opened:
        refresh_days(opened)
        months = settle(opened)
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
        group_name="warehouse",
        kinds={"duckdb"},
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
    )


@dg.multi_asset(
    specs=[
        *map(_table_spec, _TABLES.values()),
        dg.AssetSpec(
            "focus_exports",
            deps=["focus"],
            description="FOCUS files and statements for each month, team and namespace, and the overview.",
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
