"""Proves that closed months are as they were frozen."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb

from finops import schema
from finops.closing.integrity import file_changes, missing_records
from finops.closing.periods import Periods
from finops.common.days import month_span, now
from finops.config.workspace import Workspace
from finops.engine.database import Engine, open_engine, quote_name, quote_text, scan
from finops.stages.filling import TAGS, TREE, USE
from finops.store.atomic import drafting
from finops.store.closed import ClosedMonth
from finops.store.data_folder import locked_workspace
from finops.store.erased.fetches import refuse_while_erasing
from finops.store.snapshots import Tables

_REBUILD = "`finops run` writes the warehouse again from the closed months."


@contextmanager
def locked_if_writable(workspace: Workspace, *, to_write: bool) -> Iterator[Workspace]:
    """Locks the workspace against runs. An auditor's read-only copy cannot be locked, and is read as it is."""
    with ExitStack() as stack:
        try:
            workspace = stack.enter_context(locked_workspace(workspace.root))
        except OSError as error:
            if to_write or error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
                raise
        yield workspace


def changes(periods: Periods) -> list[str]:
    """Reads every file of every closed month, and its rows in the warehouse."""
    refuse_while_erasing(periods.data.root)
    found = missing_records(periods)
    for closed in periods.closed.values():
        if closed.pending.exists():
            found.append(
                f"{closed.month} is closed, and not yet published as such. `finops close {closed.month}` finishes that."
            )
        found += file_changes(periods, closed)
    return list(dict.fromkeys(found)) or _warehouse_changes(periods)


def _warehouse_changes(periods: Periods) -> list[str]:
    path = periods.workspace.warehouse_path
    if not periods.closed:
        return []
    with open_engine(memory_limit=periods.workspace.settings.memory_limit) as engine:
        try:
            engine.connection.execute(f"attach {quote_text(path)} as warehouse (read_only)")
            return [
                f"{path}: the rows of {closed.month} in {name} differ from those of the close. {_REBUILD}"
                for closed in periods.closed.values()
                for name in _changed_tables(engine, periods, closed)
            ]
        except (duckdb.IOException, duckdb.CatalogException, duckdb.BinderException):
            return [f"{path} is missing, damaged or held open for writing. {_REBUILD}"]


def _changed_tables(engine: Engine, periods: Periods, closed: ClosedMonth) -> list[str]:
    """A table may equal the frozen one, or the one made from it for dimensions or departments that came later."""
    filled = (periods.data.snapshot(layer, closed.month).current(None) for layer in (TAGS, USE, TREE))
    copies = [tables for tables in (closed.tables, *filled) if tables]
    return [
        name
        for name in closed.close.rows
        if all(_differs(engine, tables, closed.month, name) for tables in copies if name in tables.manifest.tables)
    ]


def _differs(engine: Engine, tables: Tables, month: str, name: str) -> bool:
    frozen = scan([tables.path(name)])
    columns = ", ".join(quote_name(row["column_name"]) for row in engine.rows(f"describe from {frozen}"))
    published = f"warehouse.{name} where month_of({quote_name(schema.tables()[name].dated_by)}) = $1"
    query = f"""
        select (select count(*) from {published}) <> {tables.rows(name)}
            or exists (select {columns} from {frozen} except all select {columns} from {published})
    """
    return bool(engine.value(query, month_span(month)[0]))


def restore_exports(periods: Periods) -> list[Path]:
    """Returns where the changed folders were put."""
    kept = []
    for closed in periods.closed.values():
        folder = periods.workspace.exports_dir / closed.month
        if closed.export_changes(folder):
            with drafting() as drafts:
                closed.unpack_exports(drafts.add(folder))
                if folder.exists():
                    kept.append(folder.rename(folder.with_name(f"{closed.month}.changed-{now():%Y%m%dT%H%M%S%f}")))
    return kept
