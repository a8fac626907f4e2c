"""Gives a published table that an earlier release wrote today's columns."""

from collections.abc import Collection

from finops import schema
from finops.engine.database import quote_name


def conformed(table: str, source: str | None, present: Collection[str]) -> str:
    """Returns a query over `source`, which has the columns `present`. Without a source, the table is empty.

    A missing column is null, unless its declaration says what it was `formerly`.
    """
    declared = schema.tables()[table].columns
    # No release has changed a column's type, and casts take a tenth of the time that a query is planned for.
    if source and list(present) == [column.name for column in declared]:
        return f"from {source}"

    def value(column: schema.Column) -> str:
        return quote_name(column.name) if column.name in present else column.formerly if source else "null"

    columns = ", ".join(f"cast({value(one)} as {one.sql_type}) as {quote_name(one.name)}" for one in declared)
    return f"select {columns} from {source}" if source else f"select {columns} where false"
