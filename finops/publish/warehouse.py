"""Builds finops.duckdb."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from finops import schema
from finops.days import month_span
from finops.engine import Engine, quote_name, quote_text
from finops.model.ledgers import Ledger, all_months
from finops.store.data_folder import DataFolder

# DuckDB 2 writes a format by default that DuckDB 1, and the BI tools built on it, cannot open.
STORAGE_VERSION = "v1.0.0"


@contextmanager
def editing(data: DataFolder, path: Path) -> Iterator[Engine]:
    """The file is attached as `warehouse`."""
    with data.engine() as engine:
        execute = engine.connection.execute
        execute(f"attach {quote_text(path)} as warehouse (type duckdb, storage_version {quote_text(STORAGE_VERSION)})")
        execute("begin")
        yield engine
        execute("commit; checkpoint warehouse; detach warehouse")


def write_warehouse(data: DataFolder, ledgers: list[Ledger], path: Path) -> None:
    with editing(data, path) as engine:
        for name, table in schema.tables().items():
            statements = [
                f"create table warehouse.{name} as from {all_months(ledgers, name)}",
                f"comment on table warehouse.{name} is {quote_text(table.description)}",
                *(
                    f"comment on column warehouse.{name}.{quote_name(column.name)} is {quote_text(column.description)}"
                    for column in table.columns
                ),
            ]
            engine.connection.execute(";".join(statements))


def update_warehouse(data: DataFolder, published: Path, since: str, ledgers: list[Ledger], path: Path) -> None:
    """Copies the published file and replaces its months from `since` on, so that history costs a night little."""
    shutil.copyfile(published, path)
    changed = [ledger for ledger in ledgers if ledger.month >= since]
    with editing(data, path) as engine:
        for name, table in schema.tables().items():
            first = quote_text(month_span(since)[0])
            engine.connection.execute(f"delete from warehouse.{name} where {quote_name(table.dated_by)} >= {first}")
        # Only a checkpoint frees the old rows' blocks for the new ones.
        engine.connection.execute("commit; checkpoint warehouse; begin")
        for name in schema.tables():
            engine.connection.execute(f"insert into warehouse.{name} by name from {all_months(changed, name)}")
