"""The ledger stage turns the facts of a month into its ledger and the tables that are made from it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from finops import schema
from finops.common.days import month_of, month_span
from finops.common.errors import listing
from finops.common.progress import counted
from finops.config.workspace import Workspace
from finops.engine.catalog import INPUT_TABLES, STAGES
from finops.engine.database import Engine, Rows, open_engine, quote_name, scan
from finops.stages.build import Recipe, Upstream, are_large, build, files_with_rows, reading
from finops.stages.inputs.actual_inputs import actual_inputs
from finops.stages.inputs.bill_inputs import month_bill_inputs
from finops.stages.inputs.month_inputs import month_inputs
from finops.stages.ledger_tables import CHECKS, Ledger, tables_of
from finops.stages.stored_day import provide_nothing
from finops.store.data_folder import DataFolder
from finops.store.snapshots import Notes, Tables

_COMPARED = ("namespace_cost", "recovered_cost", "findings", "ledger", "node_price", "token_cost")


@dataclass(frozen=True)
class Revisions:
    """Holds the closed months as frozen, and as they would come out now. The difference becomes corrections."""

    closed: list[Tables] = field(default_factory=list)
    revised: dict[str, Tables] = field(default_factory=dict)
    causes: dict[str, str] = field(default_factory=dict)
    lost: dict[str, list[str]] = field(default_factory=dict)
    """For each month, these inputs of its close are gone."""
    unbooked: list[str] = field(default_factory=list)
    """The adjustments of these months have changed since their inputs were lost or expired."""
    unfilled: Rows = field(default_factory=list)

    @property
    def rows(self) -> dict[str, Rows]:
        return {
            "revised_month": [{"month": month_span(month)[0], "cause": self.causes[month]} for month in self.revised],
            "unrevised_month": [
                {"month": month_span(month)[0], "lost": listing(names, most=3) if names else None}
                for month, names in [*self.lost.items(), *((month, []) for month in self.unbooked)]
            ],
            "unfilled_month": self.unfilled,
        }

    @property
    def upstream(self) -> list[Upstream]:
        return [
            tables_of(list(self.revised.values()), _COMPARED, "revised_"),
            tables_of(self.closed, [*_COMPARED, "corrections", "correction_details"], "closed_"),
        ]


@dataclass(frozen=True)
class Month:
    """Holds all that a month's ledger is made from."""

    name: str
    workspace: Workspace
    facts: list[Tables]
    prior: Ledger | None = None
    """The month before gives forecasts and anomalies their history."""
    earlier: list[Ledger] = field(default_factory=list)
    """A yearly budget sums those of the earlier months that are in its fiscal year."""
    revisions: Revisions = field(default_factory=Revisions)
    status: str = "open"
    prior_revised: Tables | None = None
    """The month before, with its corrections, gives the estimates that this month's bills may pay."""
    earlier_revised: list[Tables] = field(default_factory=list)
    """The earlier months, with their corrections, say which of this month's adjustments for them are in doubt."""
    later_runs: Rows = field(default_factory=list)

    def recipe(self, data: DataFolder, arguments: object = None) -> Recipe:
        rows = month_inputs(self.workspace, self.name, self.status) | self.revisions.rows
        rows |= month_bill_inputs(self.workspace, data, self.name)
        rows |= actual_inputs(self.workspace, data, self.name)
        # A key does not fit a signed integer, which is what Arrow takes a Python one for.
        rows["later_run"] = [row | {"run_key": row.get("run_key") and str(row["run_key"])} for row in self.later_runs]
        rows["earlier_doubted_share"] = [row for one in self.earlier_revised for row in one.notes.get("doubted", [])]
        has_year = any(entry["year_budget"] is not None for entry in rows["team_entry"])
        year = [one for one in self.earlier if has_year and one.month >= month_of(rows["run_month"][0]["year_start"])]
        upstream = [
            _facts_of(self.facts),
            tables_of([self.prior] if self.prior else [], ["ledger", "findings", "deployments"], "prior_"),
            tables_of([self.prior_revised] if self.prior_revised else [], ["unbilled_estimates"], "prior_"),
            tables_of(year, ["rollup_cost"], "year_"),
            *self.revisions.upstream,
        ]
        return Recipe("ledger", upstream, rows, arguments)


def build_ledger(data: DataFolder, month: Month) -> Ledger:
    def work(engine: Engine, folder: Path) -> Notes:
        write_tables(engine, schema.tables(), folder)
        notes: Notes = {
            check: [", ".join(f"{key} {value}" for key, value in row.items()) for row in engine.read(check)[:20]]
            for check in CHECKS
        }
        cost = engine.value("select coalesce(sum(total_cost), 0)::double from team_cost")
        return notes | {"cost": cost, "days": len(month.facts), "doubted": _doubted(engine)}

    recipe = month.recipe(data)
    return Ledger.of(month.name, build(data, recipe, data.snapshot("ledger", month.name), work))


def build_revision(data: DataFolder, month: Month, cause: str, *, with_tags: bool, adjustments: str = "") -> Tables:
    """Works a closed month out again, with only the tables that corrections, tags, tie-out and the next month read."""
    of_bills = ["bill_totals", "unbilled_estimates"] * bool(month.workspace.settings.bills)
    names = [*_COMPARED, *["tagged_cost"] * with_tags, *of_bills]

    def work(engine: Engine, folder: Path) -> Notes:
        write_tables(engine, names, folder)
        return {"cause": cause, "adjustments": adjustments, "doubted": _doubted(engine)}

    return build(data, month.recipe(data, [names, cause, adjustments]), data.snapshot("revised", month.name), work)


def _doubted(engine: Engine) -> Rows:
    return [row | {"for_month": str(row["for_month"])} for row in engine.read("doubted_share")]


def _facts_of(days: list[Tables]) -> Upstream:
    """Provides the rows of all the days together. A month that has only corrections so far has no days."""

    def provide(engine: Engine) -> None:
        for name in STAGES["facts"].outputs:
            paths = list(files_with_rows(dict(enumerate(days)), name).values())
            with reading(paths):
                engine.provide_table(name, f"from {scan(paths)}" if days else _empty_facts()[name])

    return Upstream([tables.content for tables in days], provide, are_large(days))


@cache
def _empty_facts() -> dict[str, str]:
    """Returns a query without rows for each table. Learning their columns plans both daily stages."""
    with open_engine(is_large=False) as engine:
        engine.provide_rows({name: [] for name in INPUT_TABLES})
        provide_nothing(engine)
        return {name: _without_rows(engine, name) for name in STAGES["facts"].outputs}


def _without_rows(engine: Engine, name: str) -> str:
    engine.build(name)
    table = engine.connection.table(name)
    nulls = (f"null::{kind} as {quote_name(column)}" for column, kind in zip(table.columns, table.types, strict=True))
    return f"select {', '.join(nulls)} limit 0"


def write_tables(engine: Engine, names: Collection[str], folder: Path) -> None:
    for name in counted(names, "tables"):
        engine.write(as_declared(engine, name), folder / f"{name}.parquet")


def as_declared(engine: Engine, name: str, like: str | None = None) -> str:
    """Returns a query with the declared columns and types of the table `like` or `name`, sorted by its key."""
    table = schema.tables()[like or name]
    engine.build(name)
    has_currency = "currency" in engine.connection.table(name).columns

    def value(column: schema.Column) -> str:
        if column.name == "currency" and not has_currency:
            return "(select currency from run_month)"
        return "null" if column.is_unused else quote_name(column.name)

    columns = ", ".join(f"cast({value(one)} as {one.sql_type}) as {quote_name(one.name)}" for one in table.columns)
    return f"select {columns} from {name} order by {', '.join(map(quote_name, table.key))}"
