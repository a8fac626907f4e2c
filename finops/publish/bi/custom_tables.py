"""Describes the warehouse's tables of users' own queries, for the copies."""

from typing import NamedTuple

from finops.engine.database import Engine, quote_name
from finops.schema import CUSTOM

PREFIX = f"{CUSTOM}_"
DECIMAL = r"DECIMAL(\(\d+,\d+\))"
_TABLES = """
select table_name, coalesce(comment, '') from duckdb_tables()
where database_name = 'warehouse' and schema_name = ? order by table_name
"""


class TypedTable(NamedTuple):
    source: str
    description: str
    types: dict[str, str]
    """Each column has its type, as DuckDB writes it."""


def custom_tables(engine: Engine) -> dict[str, TypedTable]:
    """Returns them by their names in a copy. The engine must have the file open as `warehouse`."""
    found = {}
    for name, description in engine.execute(_TABLES, CUSTOM).fetchall():
        source = f"warehouse.{CUSTOM}.{quote_name(name)}"
        rows = engine.connection.sql(f"from {source}")
        types = dict(zip(rows.columns, map(str, rows.types), strict=True))
        found[PREFIX + name] = TypedTable(source, description, types)
    return found
