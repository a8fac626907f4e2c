"""Mirrors each month of the exports, and their indexes, to a bucket.

A month's manifest is removed before its first change and written after its last, so a month that has one is whole.
A closed month also has the manifest of its close, by which the bucket is kept from losing it.
"""

import fnmatch
import hashlib
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from finops.common.days import month_of
from finops.common.errors import ConfigError, FinopsError
from finops.common.progress import counted
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.publish import copy_guard as guard
from finops.publish.indexes import INDEX, is_ours
from finops.showback.links import ALL_MONTHS
from finops.store import closed as close
from finops.store.data_folder import MONTH_FOLDERS, DataFolder
from finops.store.digests import checksum, files_below
from finops.views.report import NoFiguresError, open_report

if TYPE_CHECKING:
    from finops.sources.bucket import Bucket

MANIFEST = "_manifest.json"
# The indexes' record has another name, as readers take any folder with a manifest for a month.
INDEX_RECORD = "_uploaded.json"
_RESTATED = "_restated.json"
_COVERAGE = "_coverage.json"
_FOCUS = "focus.parquet"
_THREADS = 8


@dataclass
class Changes:
    location: str
    months: list[str] = field(default_factory=list)
    uploaded: int = 0
    removed: int = 0

    def __str__(self) -> str:
        return f"{self.location} is up to date: {self.uploaded:,} files uploaded and {self.removed:,} removed."


class _File(msgspec.Struct):
    size: int
    modified_ns: int
    sha256: str
    etag: str


class _Manifest(msgspec.Struct):
    files: dict[str, _File]


def mirror_exports(workspace: Workspace) -> Changes:
    """A month without a local folder stays in the bucket, so that a lost disk erases nothing."""
    with open_mirror(workspace) as mirror:
        return mirror.update()


def try_bucket(workspace: Workspace) -> None:
    """Fails where mirroring would be refused, and changes nothing."""
    with open_mirror(workspace) as mirror:
        mirror.checked_copy()


def withdrawn_mark(workspace: Workspace, month: str) -> Path:
    """This file tells a month that publishing has removed from one whose folder was lost."""
    return workspace.data_dir / "cache" / "withdrawn" / month


@contextmanager
def open_mirror(workspace: Workspace) -> Iterator["Mirror"]:
    if not (settings := workspace.settings.s3):
        raise ConfigError(f"{SETTINGS_FILE} no longer has `s3`. Restore it, or reload Dagster's definitions.")
    try:
        from finops.sources.bucket import open_bucket
    except ImportError:
        raise ConfigError(f"`s3` in {SETTINGS_FILE} needs boto3. Install finops with the extra `s3`.") from None
    with open_bucket(workspace, settings, settings.bucket, settings.prefix) as bucket:
        yield Mirror(workspace, DataFolder(workspace), bucket, Changes(f"s3://{settings.bucket}/{settings.prefix}"))


@dataclass(frozen=True)
class Mirror:
    workspace: Workspace
    data: DataFolder
    bucket: "Bucket"
    changes: Changes

    def update(self) -> Changes:
        with self.data.lock():
            self._record_restatements_and_coverage(self.checked_copy())
        for month in counted(self._months(), "months in S3"):
            with self.data.lock():
                self._mirror_month(month)
        # The indexes go last, so that they lead only to what is there.
        with self.data.lock():
            self._mirror_indexes()
        return self.changes

    def checked_copy(self) -> guard.Copy:
        """Returns what the bucket holds, and refuses if that is more than the workspace has."""
        bucket, start = self.bucket, self.workspace.settings.start
        # Every month begins with a 2, and the bucket may hold much else.
        etags = {key: etag for key, etag, *_ in bucket.objects("2")}

        def charged_days(month: str) -> list[date]:
            with self.data.engine(is_large=False) as engine:
                bucket.download(f"{month}/{_FOCUS}", etags[f"{month}/{_FOCUS}"], engine.scratch / _FOCUS)
                return guard.charged_days_in(engine, engine.scratch / _FOCUS, month)

        copy = guard.Copy(self.changes.location, "set s3.prefix to another", charged_days)
        copy.months = [month for month in self._months() if f"{month}/{_FOCUS}" in etags]
        for month in fnmatch.filter({key.partition("/")[0] for key in etags}, MONTH_FOLDERS):
            # A close from before `start` is ignored, unless a local folder would replace it.
            if start and month < month_of(start) and not (self.workspace.exports_dir / month).exists():
                continue
            if f"{month}/{close.MANIFEST}" in etags:
                copy.closes[month] = hashlib.sha256(bucket.read(f"{month}/{close.MANIFEST}")).hexdigest()
            elif f"{month}/{close.JOURNAL}" in etags:
                copy.closes[month] = None
        if self._has(_RESTATED):
            copy.restated = msgspec.json.decode(bucket.read(_RESTATED), type=dict[str, str])
        if self._has(_COVERAGE):
            copy.seen = msgspec.json.decode(bucket.read(_COVERAGE), type=list[guard.Seen])
        guard.refuse_loss(self.workspace, copy, guard.closes_of(self.workspace))
        return copy

    def _record_restatements_and_coverage(self, held: guard.Copy) -> None:
        """Writes both to the bucket, as the exports show neither. Days that only the bucket has keep their rows."""
        if (restated := held.restated | guard.restatements_of(self.workspace)) != held.restated:
            self.bucket.write_json(_RESTATED, msgspec.json.encode(restated))
        with suppress(NoFiguresError), open_report(self.workspace) as report:
            own = guard.seen_in(report, "open") + guard.seen_late(self.workspace, report)
            days = {day for day, *_ in own + guard.seen_in(report, "closed")}
            if (rows := sorted(own + [row for row in held.seen if row[0] not in days])) != held.seen:
                self.bucket.write_json(_COVERAGE, msgspec.json.encode(rows))

    def _has(self, key: str) -> bool:
        return any(name == key for name, *_ in self.bucket.objects(key))

    def _months(self) -> list[str]:
        """The latest month comes first, as it is the one that readers wait for."""
        with self.data.lock():
            folders = self.workspace.exports_dir, withdrawn_mark(self.workspace, "")
            return sorted({path.name for folder in folders for path in folder.glob(MONTH_FOLDERS)}, reverse=True)

    def _files(self, folder: str) -> dict[str, Path]:
        found = files_below(self.workspace.exports_dir / folder).items()
        return {name: path for name, path in found if path.is_file() and "/." not in f"/{name}" and name != MANIFEST}

    def _mirror_month(self, month: str) -> None:
        withdrawn, record = withdrawn_mark(self.workspace, month), self.data.closed_dir / month
        frozen = close.ClosedMonth.read(record).export_sums if record.exists() else {}
        if ((files := self._files(month)) or withdrawn.exists()) and self.mirror_folder(month, files, frozen):
            self.changes.months.append(month)
        withdrawn.unlink(missing_ok=True)

    def _mirror_indexes(self) -> None:
        if files := self._files(ALL_MONTHS):
            self.mirror_folder(ALL_MONTHS, files, frozen={})
        # Someone's own front page stays. Only what we uploaded carries a checksum.
        page = self.workspace.exports_dir / INDEX
        if is_ours(page) and (not self._has(INDEX) or self.bucket.checksum(INDEX) not in (None, checksum(page))):
            self.bucket.upload(INDEX, page, checksum(page))
            self.changes.uploaded += 1

    def mirror_folder(self, folder: str, files: dict[str, Path], frozen: Mapping[str, str]) -> bool:
        """Returns whether anything changed. Nothing does, unless the files have the `frozen` checksums."""
        bucket, record = self.bucket, INDEX_RECORD if folder == ALL_MONTHS else MANIFEST
        etags, manifest = bucket.etags(folder), f"{folder}/{record}"
        known: dict[str, _File] = {}
        if has_manifest := etags.pop(record, None) is not None:
            with suppress(msgspec.DecodeError):
                known = msgspec.json.decode(bucket.read(manifest), type=_Manifest).files

        def examine(name: str) -> tuple[_File, bool]:
            """Describes a file, and says whether the bucket has it. It is read only if it or its object has changed."""
            stat, etag, before = files[name].stat(), etags.get(name, ""), known.get(name)
            if before and (before.size, before.modified_ns, before.etag) == (stat.st_size, stat.st_mtime_ns, etag):
                return before, True
            file = _File(stat.st_size, stat.st_mtime_ns, checksum(files[name]), etag)
            # What an interrupted run uploaded is in no manifest, but carries its checksum.
            return file, name in etags and bucket.checksum(f"{folder}/{name}") == file.sha256

        def upload(name: str) -> None:
            bucket.upload(f"{folder}/{name}", files[name], current[name].sha256)

        with ThreadPoolExecutor(_THREADS) as pool:
            examined = dict(zip(files, pool.map(examine, files), strict=True))
            current = {name: file for name, (file, _) in examined.items()}
            missing = [name for name, (_, is_there) in examined.items() if not is_there]
            # A month that only the bucket still has may link to an index that is no longer written.
            surplus = set() if folder == ALL_MONTHS else etags.keys() - files.keys()
            if missing or surplus:
                if frozen.items() - {(name, file.sha256) for name, file in current.items()}:
                    raise FinopsError(
                        f"{self.workspace.exports_dir / folder} is not as it was closed, so it was not uploaded. "
                        "`finops verify` says why."
                    )
                if has_manifest:
                    bucket.remove(manifest)
                # The manifest of a close goes first, so that even half an upload says whose close it is.
                if close.MANIFEST in missing:
                    upload(close.MANIFEST)
                list(pool.map(upload, (name for name in missing if name != close.MANIFEST)))
                list(pool.map(lambda name: bucket.remove(f"{folder}/{name}"), surplus))
                stored = bucket.etags(folder)
                for name in missing:
                    current[name].etag = stored.get(name, "unlisted")
                self.changes.uploaded += len(missing)
                self.changes.removed += len(surplus)
        if files and (missing or surplus or current != known):
            bucket.write_json(manifest, msgspec.json.encode(_Manifest(current)))
        return bool(missing or surplus)
