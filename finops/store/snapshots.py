"""Sets of Parquet tables that are replaced as one: a day's facts, a month's ledger."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from finops.engine import Engine
from finops.store.atomic import flush, remove, write_atomically

_MANIFEST = "manifest.json"


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, enc_hook=str)).hexdigest()


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_below(folder: Path) -> dict[str, Path]:
    found = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path.relative_to(folder).as_posix(): path for path in sorted(found)}


def stamp(*paths: Path) -> str:
    """Changes when a file at or below the paths does, without reading it."""
    files = [path for path in paths if path.is_file()]
    files += [file for path in paths for file in files_below(path).values() if file.exists()]
    return fingerprint([(file, at.st_size, at.st_mtime_ns, at.st_ctime_ns) for file in files for at in [file.stat()]])


class StoredTable(msgspec.Struct):
    rows: int
    size: int
    checksum: str


class Manifest(msgspec.Struct):
    made_from: str
    """A fingerprint of everything that the tables depend on."""
    folder: str
    tables: dict[str, StoredTable]
    notes: dict[str, Any]

    @property
    def content(self) -> str:
        return fingerprint(self.tables)


@dataclass(frozen=True)
class Tables:
    folder: Path
    manifest: Manifest

    def path(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    def rows(self, table: str) -> int:
        return self.manifest.tables[table].rows


@dataclass(frozen=True)
class Snapshot:
    """The manifest points at a folder of tables, so renaming one file switches all of them."""

    root: Path

    def manifest(self) -> Manifest | None:
        try:
            return msgspec.json.decode((self.root / _MANIFEST).read_bytes(), type=Manifest)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def last(self) -> Tables | None:
        manifest = self.manifest()
        return Tables(self.root / manifest.folder, manifest) if manifest else None

    def current(self, made_from: str, *, verify: bool = False) -> Tables | None:
        """The tables, if they were made from the same things and are all still there."""
        tables = self.last()
        if tables is None or tables.manifest.made_from != made_from:
            return None
        for name, table in tables.manifest.tables.items():
            path = tables.path(name)
            if not path.is_file() or path.stat().st_size != table.size or (verify and checksum(path) != table.checksum):
                return None
        return tables

    def commit(self, draft: Path, manifest: Manifest) -> Tables:
        """Call with the workspace lock held: this removes the tables that readers used before."""
        self.root.mkdir(parents=True, exist_ok=True)
        shutil.move(draft, self.root / manifest.folder)
        write_atomically(self.root / _MANIFEST, msgspec.json.encode(manifest))
        for path in self.root.iterdir():
            if path.name not in (_MANIFEST, manifest.folder):
                remove(path)
        return Tables(self.root / manifest.folder, manifest)


def draft_snapshot(
    engine: Engine, queries: Mapping[str, str], made_from: str, notes: dict[str, Any]
) -> tuple[Path, Manifest]:
    folder = engine.scratch / uuid.uuid4().hex[:12]
    folder.mkdir()
    tables = {}
    for name, query in queries.items():
        path = folder / f"{name}.parquet"
        rows = engine.write(query, path)
        flush(path)
        tables[name] = StoredTable(rows, path.stat().st_size, checksum(path))
    return folder, Manifest(made_from, folder.name, tables, notes)
