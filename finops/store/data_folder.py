"""The layout of a workspace's data folder."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import date
from functools import cached_property
from pathlib import Path

import msgspec
from pydantic import ByteSize, TypeAdapter

from finops.common.errors import FinopsError
from finops.config.workspace import Workspace
from finops.engine.database import Engine, is_abandoned, open_engine
from finops.store.atomic import locked, write_atomically
from finops.store.closed import ClosedMonth
from finops.store.day_records import DayRecords, published_days
from finops.store.inputs import DamagedInputError, Partition
from finops.store.masks import Masks, new_masks, saved_masks
from finops.store.snapshots import Snapshot

FORMAT_VERSION = 3
MONTH_FOLDERS = "[0-9][0-9][0-9][0-9]-[0-9][0-9]"


class _Format(msgspec.Struct):
    format_version: int


class DataFolder:
    def __init__(self, workspace: Workspace, preview_dir: Path | None = None) -> None:
        """With `preview_dir`, what the stages build goes there, and the folder's own tables stay as they are."""
        self.root = workspace.data_dir
        self.warehouse_path = workspace.warehouse_path
        self._preview_dir = preview_dir
        self._memory_limit = workspace.settings.memory_limit
        self._marker = self.root / "format.json"
        self._day_records = DayRecords(self.root / "inputs" / "days", self.root / "locks" / "days.lock")
        self._format = self._read_format()

    def _read_format(self) -> int | None:
        try:
            found = msgspec.json.decode(self._marker.read_bytes(), type=_Format).format_version
        except FileNotFoundError:
            return None
        except msgspec.DecodeError:
            raise FinopsError(f"{self._marker} is damaged. Restore it from a backup.") from None
        if found > FORMAT_VERSION:
            raise FinopsError(
                f"{self.root} is in format {found}, and this finops reads up to {FORMAT_VERSION}. Upgrade finops."
            )
        return found

    def _upgrade(self) -> None:
        """Left until something is written, so that the release which wrote the folder can still use it until then."""
        if self._format == FORMAT_VERSION:
            return
        with locked(self.root / "locks" / "format.lock"):
            found = self._read_format()
            if found == 1:
                self._add_checksums()
            if found != FORMAT_VERSION:
                for day, gaps in self._unrecorded_days().items():
                    self._day_records.add(day, gaps)
                write_atomically(self._marker, msgspec.json.encode(_Format(FORMAT_VERSION)))
        self._format = FORMAT_VERSION

    def _add_checksums(self) -> None:
        """Format 1 kept none. A file that cannot be read is left for the run that needs it to report."""
        for path in self.root.glob("inputs/*/*/????-??-??.parquet"):
            partition = self.partition(path.parent.parent.name, path.parent.name, date.fromisoformat(path.stem))
            with suppress(DamagedInputError):
                if stored := partition.stored():
                    partition.record_version(path, stored.rows)

    def _unrecorded_days(self) -> dict[date, list[str]]:
        """Up to format 2, a day had been run if it had facts. The warehouse makes up for those that are lost."""
        days = published_days(self.warehouse_path)
        for folder in self.root.glob("facts/????-??-??"):
            if manifest := self.snapshot("facts", folder.name).manifest():
                days[date.fromisoformat(folder.name)] = manifest.notes.get("accepted_gaps", [])
        return {day: days[day] for day in days.keys() - self._day_records.days()}

    def days_run(self) -> list[date]:
        is_old = self._read_format() != FORMAT_VERSION
        return sorted({*(self._unrecorded_days() if is_old else []), *self._day_records.days()})

    @property
    def day_records(self) -> DayRecords:
        self._upgrade()
        return self._day_records

    def sweep(self) -> None:
        """Frees the scratch space of runs that were killed."""
        for folder in (self.root / "scratch").glob("*"):
            if is_abandoned(folder):
                shutil.rmtree(folder, ignore_errors=True)

    def engine(self, *, is_large: bool = True, memory_limit: str | None = None) -> AbstractContextManager[Engine]:
        self._upgrade()
        limit = memory_limit or self._memory_limit
        return open_engine(self.root / "scratch", limit, is_large=is_large, variables=self._mask_variables)

    @cached_property
    def _mask_variables(self) -> dict[str, object]:
        return (saved_masks(self.root) or self.settle_masks()).variables

    def settle_masks(self, draft: Masks | None = None) -> Masks:
        """The workspace's key. If it has none yet, it gets the draft or a new one, for good."""
        with locked(self.root / "locks" / "format.lock"):
            if not (masks := saved_masks(self.root)):
                (masks := draft or new_masks(self.root)).save(self.root)
        return masks

    def part_of_memory(self, share: float, enough_bytes: int) -> str:
        """A limit for work that runs beside other work: that share of `memory_limit`, unless that is too little."""
        whole = TypeAdapter(ByteSize).validate_python(self._memory_limit)
        return f"{max(int(whole * share), min(whole, enough_bytes))}B"

    def lock(self) -> AbstractContextManager[None]:
        """Held while months are settled, closed or published. `locked_workspace` takes it, and reads the settings."""
        return locked(self.root / "locks" / "workspace.lock")

    def partition(self, dataset: str, source: str, day: date) -> Partition:
        return Partition(self.root, dataset, source, day)

    def cache(self, name: str) -> Path:
        return self.root / "cache" / f"{name}.json"

    def snapshot(self, layer: str, period: date | str) -> Snapshot:
        lock = self.root / "locks" / "snapshots.lock"
        own = Snapshot(self.root / layer / str(period), lock)
        return Snapshot(self._preview_dir / layer / str(period), lock, own) if self._preview_dir else own

    @property
    def closed_dir(self) -> Path:
        return self.root / "closed"

    def closed_months(self) -> dict[str, ClosedMonth]:
        return {folder.name: ClosedMonth.read(folder) for folder in sorted(self.closed_dir.glob(MONTH_FOLDERS))}


@contextmanager
def locked_workspace(root: Path) -> Iterator[Workspace]:
    """The settings as they are once the lock is held, so that a run which had to wait cannot act on older ones."""
    workspace = Workspace.open(root)
    while True:
        held = DataFolder(workspace)
        with held.lock():
            workspace = Workspace.open(root)
            if workspace.data_dir == held.root:
                yield workspace
                return
