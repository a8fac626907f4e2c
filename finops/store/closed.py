"""Reads the record of a closed month. Its folder appears in one rename, and only an erasure changes it afterwards."""

import hashlib
import zipfile
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

import msgspec

from finops.common.errors import FinopsError
from finops.store.digests import checksum, files_below, fingerprint
from finops.store.input_versions import InputVersion
from finops.store.snapshots import Manifest, StoredTable, Tables

MANIFEST = "manifest.json"
SETTINGS = "finops.yaml"
EXPORTS = "exports.zip"
JOURNAL = "journal.csv"
BASES = "bases.json"
TABLES = "tables"
PRICING = "pricing"
RESTATED_AT = "# Restated at "
_FROM_BACKUP = "Restore it from a backup."


class Erasure(msgspec.Struct):
    """Says that a name was replaced by a pseudonym, and so why the month has a new seal."""

    erased_at: str
    former_manifest: str
    """This is the SHA-256 that the manifest had until then."""
    files: int
    """This many files were rewritten. There are none if only the close before has got a new seal."""


class Close(msgspec.Struct, omit_defaults=True):
    month: str
    closed_at: str
    finops_version: str
    currency: str
    total_cost: Decimal
    days: list[date]
    days_booked_as_gaps: list[date]
    findings_accepted: list[str]
    previous_manifest: str | None
    """This is the SHA-256 of the previous close's manifest, so that the closes form a chain."""
    rows: dict[str, int]
    record_sha256: dict[str, str]
    exports_sha256: dict[str, str]
    erasures: list[Erasure] = []


class Basis(msgspec.Struct):
    """Names the inputs behind a month's charges. A close keeps one for its own month and for each month before it."""

    inputs: dict[str, InputVersion]
    as_of: str
    """This is the last close that worked the month out. That close has the settings and the price book."""


@dataclass(frozen=True)
class ClosedMonth:
    folder: Path
    close: Close
    seal: str
    """This is the SHA-256 of the manifest."""

    @classmethod
    def read(cls, folder: Path) -> "ClosedMonth":
        try:
            content = (folder / MANIFEST).read_bytes()
            close = msgspec.json.decode(content, type=Close)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            raise FinopsError(f"{folder / MANIFEST} is missing or damaged. {_FROM_BACKUP}") from None
        return cls(folder, close, hashlib.sha256(content).hexdigest())

    @property
    def month(self) -> str:
        return self.folder.name

    @property
    def former_seals(self) -> list[str]:
        """The same close had these seals before names were erased."""
        return [one.former_manifest for one in self.close.erasures]

    @property
    def restatement(self) -> Path:
        """The rules in this settings file replace those of the close."""
        return self.folder.with_name(f"{self.month}.restated.yaml")

    @property
    def restated_at(self) -> str:
        """The text sorts by time. It is empty without a restatement, and 0 if that has no time in its first line."""
        if not self.restatement.exists():
            return ""
        first_line = self.restatement.read_text("utf-8").partition("\n")[0]
        return first_line.removeprefix(RESTATED_AT) if first_line.startswith(RESTATED_AT) else "0"

    def restated_prices(self, restated_at: str) -> Path:
        """Names the node_price of a restatement after its time, so that a crash cannot pair it with another."""
        return self.folder.with_name(f"{self.month}.restated.{fingerprint(restated_at)[:12]}.parquet")

    @property
    def pending(self) -> Path:
        """This file exists from just before the close, or from an erasure, until its exports are in place."""
        return pending_mark(self.folder)

    @property
    def expired(self) -> Path:
        """Retention writes this file before it removes the month's inputs. It has a fingerprint of the adjustments."""
        return self.folder.with_name(f"{self.month}.expired")

    @property
    def tables(self) -> Tables:
        sums = self.close.record_sha256
        stored = {name: StoredTable(rows, sums[f"{TABLES}/{name}.parquet"]) for name, rows in self.close.rows.items()}
        notes = {"cost": float(self.close.total_cost), "days": len(self.close.days)}
        return Tables(self.folder / TABLES, Manifest(self.seal, TABLES, stored, notes))

    @property
    def export_sums(self) -> dict[str, str]:
        return self.close.exports_sha256 | {MANIFEST: self.seal}

    def file(self, name: str) -> Path:
        """Returns one file of the record, after checking it."""
        for change in _changes(self.folder, {name: self.close.record_sha256.get(name, "")}):
            raise FinopsError(f"{change} {_FROM_BACKUP}")
        return self.folder / name

    def record_changes(self) -> list[str]:
        return [f"{change} {_FROM_BACKUP}" for change in _changes(self.folder, self.close.record_sha256)]

    def awaits_exports(self, folder: Path) -> bool:
        """Tells whether the exports must still be unpacked: after the close, or if the folder has none or open ones."""
        if self.pending.exists():
            return True
        if folder.is_file() or (folder / MANIFEST).exists() or (folder / JOURNAL).exists():
            return False
        return (folder / "metadata.json").exists() or not files_below(folder)

    def export_changes(self, folder: Path) -> list[str]:
        if self.pending.exists():
            return []
        if not folder.is_dir():
            return [f"{folder} of the closed month is missing."]
        sums = self.export_sums
        # File managers and spreadsheets leave files of their own where people look.
        added = [path for name, path in files_below(folder).items() if name not in sums and path.name[0] not in ".~"]
        added = [path for path in added if path.name.lower() not in ("thumbs.db", "desktop.ini")]
        return _changes(folder, sums) + [f"{path} was added after the close." for path in added]

    def unpack_exports(self, folder: Path) -> None:
        with zipfile.ZipFile(self.file(EXPORTS)) as archive:
            archive.extractall(folder)
        (folder / MANIFEST).write_bytes((self.folder / MANIFEST).read_bytes())


def pack_exports(files: dict[str, Path], path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, file in files.items():
            archive.write(file, name)


def write_manifest(close: Close, folder: Path) -> None:
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(close)) + b"\n")


def pending_mark(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.pending")


def _changes(folder: Path, sums: dict[str, str]) -> list[str]:
    return [
        f"{path} has changed since the close." if path.is_file() else f"{path} of the closed month is missing."
        for name, expected in sums.items()
        if not (path := folder / name).is_file() or checksum(path) != expected
    ]
