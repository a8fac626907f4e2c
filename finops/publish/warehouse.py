"""Builds finops.duckdb."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from finops import schema
from finops.common.days import month_span
from finops.common.progress import counted
from finops.engine.database import Engine, quote_name, quote_text
from finops.schema import CUSTOM
from finops.stages.build import Recipe, build
from finops.stages.code import code_digest
from finops.stages.ledger_tables import Ledger, tables_of
from finops.store.data_folder import DataFolder
from finops.store.published import PublishedPath
from finops.store.snapshots import Notes
from finops.views.sums import write_sums

# DuckDB 2 writes a format by default that DuckDB 1, and the BI tools built on it, cannot open.
STORAGE_VERSION = "v1.0.0"


@contextmanager
def editing(engine: Engine, path: Path) -> Iterator[None]:
    """Attaches the file as `warehouse`, and commits what the block does to it."""
    execute = engine.connection.execute
    execute(f"attach {quote_text(path)} as warehouse (type duckdb, storage_version {quote_text(STORAGE_VERSION)})")
    execute("begin")
    yield
    execute("commit; checkpoint warehouse; detach warehouse")


def build_warehouse(data: DataFolder, ledgers: list[Ledger], target: PublishedPath) -> Path:
    # This work only copies rows, and runs beside the exports, which can fill the whole limit.
    limit = data.part_of_memory(1 / 4, 256 * 2**20)
    recipe = Recipe("warehouse", [tables_of(ledgers, schema.tables())], memory_limit=limit)
    months = {ledger.month: ledger.content for ledger in ledgers}

    def work(engine: Engine, draft: Path) -> Notes:
        record = target.untouched()
        held = record.notes["months"] if record and record.notes.get("method") == code_digest() else {}
        since = min((month for month in {*held, *months} if held.get(month) != months.get(month)), default="")
        if since > min(months):
            shutil.copyfile(target.path, draft)
            _replace_months(engine, since, draft)
        else:
            write_warehouse(engine, draft)
        return {"method": code_digest(), "months": months}

    return build(data, recipe, target, work)


def write_warehouse(engine: Engine, path: Path) -> None:
    """Copies the published tables that the engine has been given, with their descriptions."""
    with editing(engine, path):
        for name, table in counted(schema.tables().items(), "tables of the warehouse"):
            statements = [
                f"create table warehouse.{name} as from {name}",
                f"comment on table warehouse.{name} is {quote_text(table.description)}",
                *(
                    f"comment on column warehouse.{name}.{quote_name(column.name)} is {quote_text(column.description)}"
                    for column in table.columns
                ),
            ]
            engine.connection.execute(";".join(statements))
        _with_sums(engine, "")


def _replace_months(engine: Engine, since: str, path: Path) -> None:
    """Leaves the earlier months in place, so that history costs a night little."""
    first = quote_text(month_span(since)[0])
    changed = {name: f"where {quote_name(table.dated_by)} >= {first}" for name, table in schema.tables().items()}
    with editing(engine, path):
        engine.connection.execute(f"drop schema if exists warehouse.{CUSTOM} cascade")
        for name, where in changed.items():
            engine.connection.execute(f"delete from warehouse.{name} {where}")
        # Only a checkpoint frees the old rows' blocks for the new ones.
        engine.connection.execute("commit; checkpoint warehouse; begin")
        for name, where in counted(changed.items(), "tables of the warehouse"):
            engine.connection.execute(f"insert into warehouse.{name} by name from {name} {where}")
        _with_sums(engine, since)


def _with_sums(engine: Engine, since: str) -> None:
    """A transaction can write to only one database, and the sums need macros in the engine's own."""
    engine.connection.execute("commit")
    write_sums(engine, since)
    engine.connection.execute("begin")
