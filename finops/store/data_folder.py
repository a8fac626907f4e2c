"""The layout of a workspace's data folder."""

import shutil
from contextlib import AbstractContextManager, suppress
from datetime import date
from pathlib import Path

import msgspec

from finops.config.workspace import Workspace
from finops.engine import Engine, is_abandoned, open_engine
from finops.errors import FinopsError
from finops.store.atomic import locked, write_atomically
from finops.store.closed import ClosedMonth
from finops.store.inputs import DamagedInputError, Partition
from finops.store.snapshots import Snapshot

FORMAT_VERSION = 2
MONTH_FOLDERS = "[0-9][0-9][0-9][0-9]-[0-9][0-9]"


class _Format(msgspec.Struct):
    format_version: int


class DataFolder:
    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.data_dir
        self._memory_limit = workspace.settings.memory_limit
        self._marker = self.root / "format.json"
        try:
            found = msgspec.json.decode(self._marker.read_bytes(), type=_Format).format_version
        except FileNotFoundError:
            return
        except msgspec.DecodeError:
            raise FinopsError(f"{self._marker} is damaged. Restore it from a backup.") from None
        if found > FORMAT_VERSION:
            raise FinopsError(
                f"{self.root} is in format {found}, and this finops reads up to {FORMAT_VERSION}. Upgrade finops."
            )
        if found < FORMAT_VERSION:
            with self.lock():
                self._add_checksums()
                write_atomically(self._marker, msgspec.json.encode(_Format(FORMAT_VERSION)))

    def _add_checksums(self) -> None:
        """Format 1 kept none. A file that cannot be read is left for the run that needs it to report."""
        for path in self.root.glob("inputs/*/*/????-??-??.parquet"):
            partition = self.partition(path.parent.parent.name, path.parent.name, date.fromisoformat(path.stem))
            with suppress(DamagedInputError):
                if stored := partition.stored():
                    partition.record_version(path, stored.rows)

    def sweep(self) -> None:
        """Frees the scratch space of runs that were killed."""
        for folder in (self.root / "scratch").glob("*"):
            if is_abandoned(folder):
                shutil.rmtree(folder, ignore_errors=True)

    def engine(self) -> AbstractContextManager[Engine]:
        if not self._marker.exists():
            write_atomically(self._marker, msgspec.json.encode(_Format(FORMAT_VERSION)))
        return open_engine(self.root / "scratch", self._memory_limit)

    def lock(self) -> AbstractContextManager[None]:
        """Held while facts are swapped or read, and while anything is published."""
        return locked(self.root / "locks" / "workspace.lock")

    def partition(self, dataset: str, source: str, day: date) -> Partition:
        return Partition(self.root, dataset, source, day)

    def cache(self, name: str) -> Path:
        return self.root / "cache" / f"{name}.json"

    def snapshot(self, layer: str, period: date | str) -> Snapshot:
        return Snapshot(self.root / layer / str(period))

    @property
    def closed_dir(self) -> Path:
        return self.root / "closed"

    def closed_months(self) -> dict[str, ClosedMonth]:
        return {folder.name: ClosedMonth.read(folder) for folder in sorted(self.closed_dir.glob(MONTH_FOLDERS))}

    def days_run(self) -> list[date]:
        manifests = (self.root / "facts").glob("????-??-??/manifest.json")
        return sorted(date.fromisoformat(path.parent.name) for path in manifests)
