"""Writes each published table as a Parquet file, in a folder that may hold other files too."""

import json
import os
import re
import shutil
import uuid
from functools import partial
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from finops import schema
from finops.common.days import month_of
from finops.common.errors import ConfigError, listing
from finops.config.workspace import Workspace
from finops.engine.database import Engine, metadata_option, quote_name, quote_text, scan
from finops.publish import copy_guard as guard
from finops.publish.bi.custom_tables import DECIMAL, PREFIX, TypedTable, custom_tables
from finops.store.atomic import flush, locked, remove
from finops.store.data_folder import MONTH_FOLDERS
from finops.views.report import open_report

_TABLE_KEY = "finops_table"
_CLOSES_KEY = "finops_closes"
_RESTATED_KEY = "finops_restated"
_LATE_KEY = "finops_seen_late"
_DRAFTS = ".finops-export.draft"


def export_parquet(workspace: Workspace, folder: Path, *, doubles: bool) -> dict[str, int]:
    """Returns the rows of each table."""
    folder = folder.expanduser().resolve()
    _check_folder(workspace, folder)
    drafts = folder / _DRAFTS
    # A run replaces the warehouse under its name, so the one that is open here stays as it is.
    with open_report(workspace) as report, locked(folder / ".finops-export.lock"):
        tables = {name: _published(table) for name, table in schema.tables().items()} | custom_tables(report.engine)
        paths = {name: folder / f"{name}.parquet" for name in tables}
        if foreign := [path.name for name, path in paths.items() if _is_foreign(path, name)]:
            raise ConfigError(
                f"{folder} has files that `finops export` did not write, and would replace: {listing(foreign)}. "
                "Move them, or choose another folder."
            )
        closes = guard.closes_of(workspace, report)
        guard.refuse_loss(workspace, _held(report.engine, paths), closes)
        export = {"finops_export": uuid.uuid4().hex, _CLOSES_KEY: json.dumps(closes)}
        export[_RESTATED_KEY] = json.dumps(guard.restatements_of(workspace))
        export[_LATE_KEY] = msgspec.json.encode(guard.seen_late(workspace, report)).decode()
        remove(drafts)
        drafts.mkdir()
        try:
            rows = {
                name: _write(report.engine, table, drafts / paths[name].name, export, doubles=doubles)
                for name, table in tables.items()
            }
            _swap_in(drafts, list(paths.values()))
            for path in folder.glob(f"{PREFIX}*.parquet"):
                if path.stem not in tables and not _is_foreign(path, path.stem):
                    path.unlink()
        finally:
            shutil.rmtree(drafts, ignore_errors=True)
    return rows


def _check_folder(workspace: Workspace, folder: Path) -> None:
    for own in (workspace.data_dir, *workspace.exports_dir.glob(MONTH_FOLDERS)):
        if folder.is_relative_to(own.resolve()):
            raise ConfigError(f"{own} is for what a run writes. Choose a folder outside it.")
    if file := next((path for path in (folder, *folder.parents) if path.is_file()), None):
        raise ConfigError(f"{file} is a file. Name a folder, which gets one file for each table.")
    if "?" in str(folder):
        raise ConfigError(f"DuckDB cannot write below a '?', as in {folder}. Choose another folder.")


def _is_foreign(path: Path, table: str) -> bool:
    if path.is_symlink() or not path.is_file():
        return os.path.lexists(path)
    try:
        with path.open("rb") as file:
            about = pq.read_metadata(file)
    except pa.ArrowInvalid:
        return True
    # Other writers carry our mark over into a file that someone has edited.
    return (about.metadata or {}).get(_TABLE_KEY.encode()) != table.encode() or "DuckDB" not in about.created_by


def _held(engine: Engine, paths: dict[str, Path]) -> guard.Copy:
    charged_days = partial(guard.charged_days_in, engine, paths["focus"])
    copy = guard.Copy(str(paths["focus"].parent), "choose another folder", charged_days)
    periods = engine.rows(f"from {scan([paths['periods']])}") if paths["periods"].exists() else []
    copy.closes = {month_of(row["month"]): None for row in periods if row["status"] == "closed"}
    late: set[guard.Seen] = set()
    for path in filter(Path.exists, paths.values()):
        with path.open("rb") as file:
            about = pq.read_metadata(file).metadata
        copy.closes |= json.loads(about.get(_CLOSES_KEY.encode(), "{}"))
        copy.restated |= json.loads(about.get(_RESTATED_KEY.encode(), "{}"))
        late |= msgspec.json.decode(about.get(_LATE_KEY.encode(), "[]"), type=set[guard.Seen])
    if all(paths[name].exists() for name in guard.DAY_TABLES):
        copy.months = [month_of(row["month"]) for row in periods]
        copy.seen = [*engine.execute(guard.seen_query("open", lambda name: scan([paths[name]]))).fetchall(), *late]
    return copy


def _published(table: schema.Table) -> TypedTable:
    return TypedTable(table.name, table.description, {column.name: column.sql_type for column in table.columns})


def _write(engine: Engine, table: TypedTable, path: Path, export: dict[str, str], *, doubles: bool) -> int:
    def value(column: str) -> str:
        name, kind = quote_name(column), table.types[column]
        if kind in ("HUGEINT", "UHUGEINT") and not doubles:
            # DuckDB would write a double. A sum of whole numbers has this type.
            fits = engine.value(f"select count({name}) = count(try_cast({name} as decimal(38))) from {table.source}")
            return f"cast({name} as {'decimal(38)' if fits else 'varchar'}) as {name}"
        return f"cast({name} as double) as {name}" if doubles and re.fullmatch(DECIMAL, kind) else name

    about = {_TABLE_KEY: path.stem, **export, "description": table.description}
    # Snappy and version 1 are what the oldest readers know.
    options = f"format parquet, compression snappy, parquet_version v1, {metadata_option(about)}"
    query = f"select {', '.join(map(value, table.types))} from {table.source}"
    rows = int(engine.value(f"copy ({query}) to {quote_text(path)} ({options})"))
    flush(path)
    return rows


def _swap_in(drafts: Path, paths: list[Path]) -> None:
    """If a file cannot be replaced, as on a share where someone has it open, those before it are put back."""
    before = {path: drafts / f"{path.name}.old" for path in paths if path.exists()}
    for path, kept in before.items():
        try:
            kept.hardlink_to(path)
        except OSError:
            shutil.copy2(path, kept)
    try:
        for path in paths:
            (drafts / path.name).replace(path)
    except BaseException:
        for path in (path for path in paths if not (drafts / path.name).exists()):
            if path in before:
                before[path].replace(path)
            else:
                path.unlink()
        raise
