"""Knows the layout of a workspace's data folder."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import date
from functools import cached_property
from pathlib import Path

from pydantic import ByteSize, TypeAdapter

from finops.config.workspace import Workspace
from finops.engine.database import Engine, is_abandoned, open_engine
from finops.store.atomic import locked
from finops.store.closed import ClosedMonth
from finops.store.day_records import DayRecords
from finops.store.inputs import Partition
from finops.store.masks import Masks, new_masks, saved_masks
from finops.store.migrations.ladder import FORMAT_VERSION, days_to_record, read_format, upgrade
from finops.store.snapshots import Snapshot

MONTH_FOLDERS = "[0-9][0-9][0-9][0-9]-[0-9][0-9]"
_LARGE_DAY_BYTES = 2 * 2**20


def is_large(input_bytes: int) -> bool:
    """A large day's rules take longer to run than to plan, so it is worked on alone, with all cores."""
    return input_bytes > _LARGE_DAY_BYTES


class DataFolder:
    def __init__(self, workspace: Workspace, preview_dir: Path | None = None) -> None:
        """With `preview_dir`, what the stages build goes there, and the folder's own tables stay as they are."""
        self.root = workspace.data_dir
        self._preview_dir = preview_dir
        self._memory_limit = workspace.settings.memory_limit
        self._workspace = workspace
        self._day_records = DayRecords(self.root)
        self._format = read_format(self.root)

    def _upgrade(self) -> None:
        """Upgrades the folder only at the first write, so that a command which only reads works on a read-only copy."""
        if self._format != FORMAT_VERSION:
            upgrade(self._workspace)
            self._format = FORMAT_VERSION

    def days_run(self) -> list[date]:
        return sorted({*days_to_record(self._workspace), *self._day_records.days()})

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
        """Returns the workspace's key for masks. If there is none yet, the draft or a new one is saved for good."""
        with locked(self.root / "locks" / "format.lock"):
            if not (masks := saved_masks(self.root)):
                (masks := draft or new_masks(self.root)).save(self.root)
        return masks

    def part_of_memory(self, share: float, enough_bytes: int) -> str:
        """Returns that share of `memory_limit` for work that runs beside other work, or more if that is too little."""
        whole = TypeAdapter(ByteSize).validate_python(self._memory_limit)
        return f"{max(int(whole * share), min(whole, enough_bytes))}B"

    def lock(self) -> AbstractContextManager[None]:
        """This lock is held while months are settled, closed or published. `locked_workspace` takes it."""
        return locked(self.root / "locks" / "workspace.lock")

    def partition(self, dataset: str, source: str, day: date) -> Partition:
        return Partition(self.root, dataset, source, day)

    def input_bytes(self, day: date, dataset: str = "*") -> int:
        size = 0
        for path in self.root.glob(f"inputs/{dataset}/*/{day}.parquet"):
            # Another run may discard it meanwhile.
            with suppress(FileNotFoundError):
                size += path.stat().st_size
        return size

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
    """Reads the settings once the lock is held, so that a run which had to wait cannot act on older ones."""
    workspace = Workspace.open(root)
    while True:
        held = DataFolder(workspace)
        with held.lock():
            workspace = Workspace.open(root)
            if workspace.data_dir == held.root:
                yield workspace
                return
