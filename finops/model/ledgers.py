"""Settled months, and their tables in the declared shape."""

from collections.abc import Iterable
from dataclasses import dataclass

from finops import schema
from finops.engine import Engine, quote_name, scan
from finops.errors import FinopsError, listing
from finops.store.closed import ClosedMonth
from finops.store.snapshots import Tables

CHECKS = {
    "money_violation": "Money is not conserved",
    "focus_violation": "The FOCUS rows break a rule",
}


@dataclass(frozen=True)
class Ledger(Tables):
    month: str
    closed: ClosedMonth | None = None

    @classmethod
    def of(cls, month: str, tables: Tables, closed: ClosedMonth | None = None) -> "Ledger":
        return cls(tables.folder, tables.manifest, month, closed)


def all_months(months: Iterable[Tables], table: str) -> str:
    """A table expression over one table of several months, or of none."""
    if paths := [one.path(table) for one in months if table in one.manifest.tables]:
        return scan(paths)
    columns = (f"cast(null as {one.sql_type}) as {quote_name(one.name)}" for one in schema.tables()[table].columns)
    return f"(select {', '.join(columns)} limit 0)"


def as_declared(engine: Engine, name: str) -> str:
    """The relation with exactly the declared columns and types, in the order of its key."""
    table = schema.tables()[name]
    engine.build(name)
    has_currency = "currency" in engine.connection.table(name).columns

    def value(column: schema.Column) -> str:
        if column.name == "currency" and not has_currency:
            return "(select currency from run_month)"
        return "null" if column.is_unused else quote_name(column.name)

    columns = ", ".join(f"cast({value(one)} as {one.sql_type}) as {quote_name(one.name)}" for one in table.columns)
    return f"select {columns} from {name} order by {', '.join(map(quote_name, table.key))}"


def violations(ledgers: list[Ledger], check: str) -> list[str]:
    return [f"{one.month}: {text}" for one in ledgers if not one.closed for text in one.manifest.notes[check]]


def failed_check(check: str, found: list[str]) -> FinopsError:
    return FinopsError(
        f"{CHECKS[check]}, so nothing was published: {listing(found, most=3)}. "
        "This is a fault in finops; please report it with this message."
    )


def require_checks(ledgers: list[Ledger]) -> None:
    for check in CHECKS:
        if found := violations(ledgers, check):
            raise failed_check(check, found)
