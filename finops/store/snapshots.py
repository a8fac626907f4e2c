"""Keeps sets of Parquet tables that are replaced as one, such as a day's facts or a month's ledger."""

import shutil
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import pyarrow.parquet as pq

from finops.store.atomic import locked, read_json, remove, write_atomically
from finops.store.digests import checksum, fingerprint

Notes = dict[str, Any]

_MANIFEST = "manifest.json"


class StoredTable(msgspec.Struct):
    rows: int
    checksum: str


class Manifest(msgspec.Struct):
    key: str = msgspec.field(name="made_from")
    folder: str
    tables: dict[str, StoredTable]
    notes: Notes


def read_manifest(folder: Path) -> Manifest | None:
    return read_json(folder / _MANIFEST, Manifest)


@dataclass(frozen=True)
class Tables:
    folder: Path
    manifest: Manifest
    is_new: bool = field(default=False, kw_only=True)
    """This is true if the tables were built just now."""

    @property
    def content(self) -> str:
        return fingerprint(self.manifest.tables)

    @property
    def notes(self) -> Notes:
        return self.manifest.notes

    def path(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    def rows(self, table: str) -> int:
        return self.manifest.tables[table].rows

    def read(self, table: str) -> list[dict[str, Any]]:
        """Reads a table that is too small to be worth an engine."""
        with self.path(table).open("rb") as file:
            return list(pq.ParquetFile(file).read().to_pylist())

    def is_whole(self) -> bool:
        try:
            return all(checksum(self.path(name)) == table.checksum for name, table in self.manifest.tables.items())
        except FileNotFoundError:
            return False


@dataclass(frozen=True)
class Snapshot:
    """The manifest points at a folder of tables, so renaming one file switches all of them."""

    root: Path
    lock: Path
    fallback: "Snapshot | None" = None
    """The fallback is read if it is current, and is never written."""

    def unchecked(self) -> Tables | None:
        manifest = read_manifest(self.root)
        return Tables(self.root / manifest.folder, manifest) if manifest else None

    def current(self, key: str | None) -> Tables | None:
        """Returns the tables if they are undamaged and were built under that key. None stands for any key."""
        tables = self.unchecked()
        if tables and key in (None, tables.manifest.key) and tables.is_whole():
            return tables
        return self.fallback.current(key) if self.fallback else None

    def draft(self, scratch: Path) -> Path:
        folder = scratch / uuid.uuid4().hex[:12]
        folder.mkdir()
        return folder

    def keep(self, key: str, draft: Path, notes: Notes) -> Tables:
        """The tables are not flushed to disk: what a power cut damages fails its checksum, and is built again."""
        tables = {path.stem: _describe(path) for path in sorted(draft.glob("*.parquet"))}
        manifest = Manifest(key, draft.name, tables, notes)
        with locked(self.lock):
            # Another run may have built the same, and be reading it.
            if kept := self.current(key):
                return kept
            self.root.mkdir(parents=True, exist_ok=True)
            shutil.move(draft, self.root / manifest.folder)
            write_atomically(self.root / _MANIFEST, msgspec.json.encode(manifest))
            for path in self.root.iterdir():
                if path.name not in (_MANIFEST, manifest.folder):
                    remove(path)
        return Tables(self.root / manifest.folder, manifest, is_new=True)


def _describe(path: Path) -> StoredTable:
    with path.open("rb") as file:
        return StoredTable(pq.read_metadata(file).num_rows, checksum(path))
