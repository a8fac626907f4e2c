"""Declares the assets without partitions: what people keep, and the tables and exports with their checks."""

from collections.abc import Iterator
from graphlib import TopologicalSorter

import dagster as dg

from finops import schema
from finops.pipeline.runner import Built, locked_runner
from finops.publish.totals import sources_with_gaps, table_metadata
from finops.stages.ledger_tables import Ledger, failed_check, violations
from finops.stages.lineage import EXPORTS, asset_parents
from pipelines.daily import materialisations
from pipelines.resources import WorkspaceResource, as_failure

_PARENTS = asset_parents()
_GROUPS = {
    "settle": ("ledger",),
    "cost": ("team_cost", "namespace_cost", "workload_cost", "dimension_cost", "idle_cost", "node_price", "focus"),
    "chargeback": ("tagged_cost", "team_tree", "rollup_cost", "recovery"),
    "tokens": ("token_cost", "model_cost", "team_unit_cost", "deployments", "gateway_requests"),
    "bills": ("bill_lines", "bill_totals", "unbilled_estimates"),
    "accounting": ("periods", "corrections", "recovered_cost", "depreciation_schedule"),
    "quality": ("coverage", "findings"),
}
_LEDGER_CHECKS = {
    "money_is_conserved": (
        "money_violation",
        "Each day adds up to the price book, external spend, bills and adjustments, in every table.",
    ),
    "focus_rules_hold": ("focus_violation", "The FOCUS rows keep the rules of the specification."),
}
_SOURCES_CHECK = "sources_are_complete"

hand_kept = [
    dg.AssetSpec(name, description=description, group_name="settings", kinds=kinds)
    for name, description, kinds in [
        ("price_book", "Capex, opex, the node register and adjustments: the files in pricing/.", {"yaml", "csv"}),
        ("rules", "Teams, models and policy from finops.yaml. A closed month keeps those of its close.", {"yaml"}),
        ("closed_months", "The frozen tables of the months that `finops close` has closed.", {"parquet"}),
    ]
]


def _table_spec(table: schema.Table) -> dg.AssetSpec:
    columns = [dg.TableColumn(column.name, column.sql_type, column.description) for column in table.columns]
    return dg.AssetSpec(
        table.name,
        deps=_PARENTS[table.name],
        description=table.description,
        group_name=next((group for group, names in _GROUPS.items() if table.name in names), "efficiency"),
        kinds={"duckdb"},
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
    )


@dg.multi_asset(
    specs=[
        *map(_table_spec, schema.tables().values()),
        dg.AssetSpec(
            EXPORTS,
            deps=_PARENTS[EXPORTS],
            description="FOCUS files and statements for each month, team and namespace, the overview, and journals.",
            group_name="exports",
            kinds={"parquet", "csv", "html"},
        ),
    ],
    check_specs=[
        *(
            dg.AssetCheckSpec(name, asset="ledger", description=description, blocking=True)
            for name, (_, description) in _LEDGER_CHECKS.items()
        ),
        dg.AssetCheckSpec(_SOURCES_CHECK, asset="coverage", description="Each source saw all of each day."),
    ],
    can_subset=True,
)
def published(
    context: dg.AssetExecutionContext, workspace: WorkspaceResource
) -> Iterator[dg.AssetMaterialization | dg.MaterializeResult[None] | dg.AssetCheckResult]:
    """Settles and publishes under one lock. Selecting any table publishes all, so that they always agree."""
    built: list[Built] = []
    ledgers: list[Ledger] = []
    try:
        with as_failure(), locked_runner(workspace.root, workspace.options) as runner:
            built = runner.built
            ledgers = runner.settle()
            written = runner.publish(ledgers)
            metadata, gaps = table_metadata(runner.periods.data, ledgers), sources_with_gaps(ledgers)
    except dg.Failure:
        yield from materialisations(built)
        yield from _ledger_checks(context, ledgers) if ledgers else []
        raise
    yield from materialisations(built)
    path = dg.MetadataValue.path(runner.periods.workspace.exports_dir)
    metadata[EXPORTS] = metadata["focus"] | {"months_written": written, "path": path}
    for name in TopologicalSorter(_PARENTS).static_order():
        if dg.AssetKey(name) in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=name, metadata=metadata[name])
    yield from _ledger_checks(context, ledgers)
    if dg.AssetCheckKey(dg.AssetKey("coverage"), _SOURCES_CHECK) in context.selected_asset_check_keys:
        yield dg.AssetCheckResult(
            asset_key="coverage",
            check_name=_SOURCES_CHECK,
            passed=not gaps,
            severity=dg.AssetCheckSeverity.WARN,
            metadata={"gaps": len(gaps), "latest": gaps[:20]},
        )


def _ledger_checks(context: dg.AssetExecutionContext, ledgers: list[Ledger]) -> Iterator[dg.AssetCheckResult]:
    for name, (relation, _) in _LEDGER_CHECKS.items():
        if dg.AssetCheckKey(dg.AssetKey("ledger"), name) in context.selected_asset_check_keys:
            found = violations(ledgers, relation)
            yield dg.AssetCheckResult(
                asset_key="ledger",
                check_name=name,
                passed=not found,
                description=str(failed_check(relation, found)) if found else None,
                metadata={"violations": found},
            )
