"""Builds finops.duckdb."""

from pathlib import Path

from finops import schema
from finops.engine import Engine, quote_name, quote_text, scan
from finops.model.settle import Ledger

# DuckDB 2 writes a format by default that DuckDB 1, and the BI tools built on it, cannot open.
STORAGE_VERSION = "v1.0.0"


def write_warehouse(engine: Engine, ledgers: list[Ledger], path: Path) -> None:
    execute = engine.connection.execute
    execute(f"attach {quote_text(path)} as warehouse (type duckdb, storage_version {quote_text(STORAGE_VERSION)})")
    execute("begin")
    for name, table in schema.tables().items():
        execute(f"create table warehouse.{name} as from {scan([ledger.path(name) for ledger in ledgers])}")
        comments = [f"comment on table warehouse.{name} is {quote_text(table.description)}"]
        comments += [
            f"comment on column warehouse.{name}.{quote_name(column.name)} is {quote_text(column.description)}"
            for column in table.columns
        ]
        execute(";".join(comments))
    execute("commit; checkpoint warehouse; detach warehouse")
