"""Declares the assets without partitions: what people keep, and the tables and exports with their checks."""

from collections.abc import Iterator
from graphlib import TopologicalSorter

import dagster as dg

from finops import schema
from finops.pipeline.runner import Built, locked_runner
from finops.publish.custom.tables import last_outcome, require_custom_tables
from finops.publish.totals import sources_with_gaps, table_metadata
from finops.stages.ledger_tables import Ledger, failed_check, violations
from finops.stages.lineage import EXPORTS, asset_parents
from pipelines.custom import custom_asset
from pipelines.daily import materialisations
from pipelines.names import Names
from pipelines.order import COPY_PARENTS
from pipelines.resources import as_failure, workspace_of

_Events = Iterator[dg.AssetMaterialization | dg.MaterializeResult[None] | dg.AssetCheckResult]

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
_HAND_KEPT = [
    ("price_book", "Capex, opex, the node register and adjustments: the files in pricing/.", {"yaml", "csv"}),
    ("rules", "Teams, models and policy from finops.yaml. A closed month keeps those of its close.", {"yaml"}),
    ("closed_months", "The frozen tables of the months that `finops close` has closed.", {"parquet"}),
]


def hand_kept(names: Names) -> list[dg.AssetSpec]:
    return [
        dg.AssetSpec(names.key(name), description=description, group_name=names.of("settings"), kinds=kinds)
        for name, description, kinds in _HAND_KEPT
    ]


def _table_spec(table: schema.Table, names: Names) -> dg.AssetSpec:
    columns = [dg.TableColumn(column.name, column.sql_type, column.description) for column in table.columns]
    return dg.AssetSpec(
        names.key(table.name),
        deps=names.keys(_PARENTS[table.name]),
        description=table.description,
        group_name=names.of(next((group for group, tables in _GROUPS.items() if table.name in tables), "efficiency")),
        kinds={"duckdb"},
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
    )


def published_assets(names: Names, custom: list[dg.AssetSpec]) -> dg.AssetsDefinition:
    exports = dg.AssetSpec(
        names.key(EXPORTS),
        deps=names.keys(_PARENTS[EXPORTS]),
        description="FOCUS files and statements for each month, team and namespace, the overview, and journals.",
        group_name=names.of("exports"),
        kinds={"parquet", "csv", "html"},
    )
    checks = [
        dg.AssetCheckSpec(name, asset=names.key("ledger"), description=description, blocking=True)
        for name, (_, description) in _LEDGER_CHECKS.items()
    ]
    checks.append(
        dg.AssetCheckSpec(_SOURCES_CHECK, asset=names.key("coverage"), description="Each source saw all of each day.")
    )
    in_order = [*map(names.key, TopologicalSorter(_PARENTS).static_order()), *(spec.key for spec in custom)]

    @dg.multi_asset(
        name=names.of("published"),
        specs=[*(_table_spec(table, names) for table in schema.tables().values()), exports, *custom],
        check_specs=checks,
        can_subset=True,
        required_resource_keys={names.resource},
    )
    def published(context: dg.AssetExecutionContext) -> _Events:
        """Settles and publishes under one lock. Selecting any table publishes all, so that they always agree."""
        yield from _publish(context, names, in_order)

    return published


def _publish(context: dg.AssetExecutionContext, names: Names, in_order: list[dg.AssetKey]) -> _Events:
    built: list[Built] = []
    ledgers: list[Ledger] = []
    workspace = workspace_of(context, names)
    try:
        with as_failure(names), locked_runner(workspace.root, workspace.options) as runner:
            built = runner.built
            ledgers = runner.settle()
            written = runner.publish(ledgers)
            metadata, gaps = table_metadata(runner.periods.data, ledgers), sources_with_gaps(ledgers)
            custom = last_outcome(opened := runner.periods.workspace)
    except dg.Failure:
        yield from materialisations(built, names)
        yield from _ledger_checks(context, names, ledgers) if ledgers else []
        raise
    yield from materialisations(built, names)
    path = dg.MetadataValue.path(opened.exports_dir)
    metadata[EXPORTS] = metadata["focus"] | {"months_written": written, "path": path}
    metadata |= {custom_asset(name): {"dagster/row_count": rows} for name, rows in custom.rows.items()}
    made = {names.key(name): about for name, about in metadata.items()}
    for key in in_order:
        if key in context.selected_asset_keys and key in made:
            yield dg.MaterializeResult(asset_key=key, metadata=made[key])
    yield from _ledger_checks(context, names, ledgers)
    if dg.AssetCheckKey(names.key("coverage"), _SOURCES_CHECK) in context.selected_asset_check_keys:
        yield dg.AssetCheckResult(
            asset_key=names.key("coverage"),
            check_name=_SOURCES_CHECK,
            passed=not gaps,
            severity=dg.AssetCheckSeverity.WARN,
            metadata={"gaps": len(gaps), "latest": gaps[:20]},
        )
    # Dagster runs nothing after a step that fails. So if copies follow, they fail the run once they are made.
    if context.job_def.asset_layer.selected_asset_keys.isdisjoint(map(names.key, COPY_PARENTS)):
        with as_failure(names):
            require_custom_tables(opened)


def _ledger_checks(context: dg.AssetExecutionContext, names: Names, ledgers: list[Ledger]) -> _Events:
    for name, (relation, _) in _LEDGER_CHECKS.items():
        if dg.AssetCheckKey(names.key("ledger"), name) in context.selected_asset_check_keys:
            found = violations(ledgers, relation)
            yield dg.AssetCheckResult(
                asset_key=names.key("ledger"),
                check_name=name,
                passed=not found,
                description=str(failed_check(relation, found)) if found else None,
                metadata={"violations": found},
            )
