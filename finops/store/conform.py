"""Reads the published tables of several months, or of the warehouse, with today's columns."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pyarrow.parquet as pq

from finops import schema
from finops.engine.database import Engine, quote_text, scan
from finops.store.migrations.older_tables import conformed
from finops.store.snapshots import Tables


def all_months(months: Iterable[Tables], table: str) -> str:
    """Returns a table expression over one table of any number of months."""
    by_columns: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for path in (one.path(table) for one in months if table in one.manifest.tables):
        with path.open("rb") as file:
            by_columns[tuple(pq.read_schema(file).names)].append(path)
    parts = [conformed(table, scan(paths), columns) for columns, paths in by_columns.items()]
    return f"({' union all '.join(parts) or conformed(table, None, ())})"


def attach_warehouse(engine: Engine, path: Path) -> dict[str, str]:
    """Returns a query for each declared table. Until the first run after an upgrade, the file may lack columns."""
    engine.connection.execute(f"attach {quote_text(path)} as warehouse (read_only)")
    query = """
        select table_name, list(column_name order by column_index) from duckdb_columns()
        where database_name = 'warehouse' and schema_name = 'main' group by all
    """
    present = dict(engine.execute(query).fetchall())
    return {
        name: conformed(name, f"warehouse.{name}" if name in present else None, present.get(name, []))
        for name in schema.tables()
    }


def provide_warehouse(engine: Engine, path: Path) -> None:
    for name, query in attach_warehouse(engine, path).items():
        engine.provide_view(name, query)
