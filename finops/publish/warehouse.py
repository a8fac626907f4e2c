"""Builds finops.duckdb."""

from pathlib import Path

from finops import schema
from finops.engine import Engine, quote_name, quote_text
from finops.model.ledgers import Ledger, all_months
from finops.store.data_folder import DataFolder

# DuckDB 2 writes a format by default that DuckDB 1, and the BI tools built on it, cannot open.
STORAGE_VERSION = "v1.0.0"


def write_warehouse(data: DataFolder, ledgers: list[Ledger], path: Path) -> None:
    with data.engine() as engine:
        _fill(engine, ledgers, path)


def _fill(engine: Engine, ledgers: list[Ledger], path: Path) -> None:
    execute = engine.connection.execute
    execute(f"attach {quote_text(path)} as warehouse (type duckdb, storage_version {quote_text(STORAGE_VERSION)})")
    execute("begin")
    for name, table in schema.tables().items():
        execute(f"create table warehouse.{name} as from {all_months(ledgers, name)}")
        comments = [f"comment on table warehouse.{name} is {quote_text(table.description)}"]
        comments += [
            f"comment on column warehouse.{name}.{quote_name(column.name)} is {quote_text(column.description)}"
            for column in table.columns
        ]
        execute(";".join(comments))
    execute("commit; checkpoint warehouse; detach warehouse")
