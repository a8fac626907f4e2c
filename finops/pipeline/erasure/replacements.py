"""Replaces all that cannot be made again, as one step.

The new files are drafted in a folder that is laid out like the data folder. Renaming that folder decides the erasure.
Its files then move to their places, which takes no name and can be done again after a crash.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec

from finops.closing.causes import latest_bases
from finops.closing.periods import Periods
from finops.closing.retention import adjustments_mark, is_only_reworded
from finops.closing.revise import revisable_months
from finops.common.progress import counted
from finops.config.workspace import Workspace
from finops.pipeline.erasure.files import Files
from finops.pipeline.erasure.seals import draft_closes, erase_kept
from finops.pipeline.erasure.survey import Place, Sighting
from finops.stages.filling import TAGS
from finops.store.atomic import drafting, locked, remove, write_atomically
from finops.store.closed import Basis
from finops.store.datasets import SCHEMAS
from finops.store.digests import checksum, files_below
from finops.store.erased.fetches import ERASING, ERASING_DRAFT
from finops.store.erased.rows import erase_parquet
from finops.store.input_versions import current_version, has_changed
from finops.store.inputs import Partition
from finops.store.masks import ERASED_MARK, Masks
from finops.store.published import published_records
from finops.store.snapshots import StoredTable


@contextmanager
def replacements(data_dir: Path) -> Iterator[Path]:
    """Yields the folder for the drafts, once no fetch can store anything. Call with the workspace lock held."""
    with drafting() as drafts:
        (folder := drafts.add(data_dir / ERASING)).mkdir()
        # A fetch looks for that folder while it holds its lock, so this waits for those that began before.
        for lock in [lock for dataset in SCHEMAS for lock in data_dir.glob(f"locks/{dataset}-*.lock")]:
            with locked(lock):
                pass
        yield folder
    put_in_place(data_dir)


def put_in_place(data_dir: Path) -> None:
    """Finishes an erasure that has been decided, and drops the drafts of one that has not."""
    remove(data_dir / ERASING_DRAFT)
    for name, path in files_below(data_dir / ERASING).items():
        (data_dir / name).parent.mkdir(parents=True, exist_ok=True)
        path.replace(data_dir / name)
    remove(data_dir / ERASING)


def draft_all(periods: Periods, files: Files, masks: Masks, sightings: list[Sighting], to: Path) -> None:
    root, holders = periods.data.root, {one.path: one.place for one in sightings if one.holds_name}
    bases = _draft_inputs(periods, files, [path for path in holders if holders[path] == Place.INPUTS], to)
    draft_closes(files, list(periods.closed.values()), bases, set(holders), to / "closed")
    for path in holders.keys() & set(periods.data.closed_dir.glob("*.restated.*")):
        erase_kept(files, path, to / path.relative_to(root))
    _draft_last_tables(periods, files, to)
    # The user has had to take the name out of the descriptions, which must not pass for an adjustment that is new.
    for month, closed in periods.closed.items():
        if closed.expired.exists() and is_only_reworded(periods, month):
            write_atomically(to / closed.expired.relative_to(root), adjustments_mark(periods, month).encode())
    _forget_warehouse(periods.workspace, to)
    masks.save(to)
    (to / ERASED_MARK).touch()


def _draft_inputs(periods: Periods, files: Files, paths: list[Path], to: Path) -> dict[str, Basis] | None:
    """Returns the closed months' bases if they change. An input that was as a close saw it must not count as late."""
    root, bases, has_new_bases = periods.data.root, latest_bases(periods), False
    for path in counted(paths, "stored inputs rewritten"):
        old = Partition.named(root, path.relative_to(root / "inputs").with_suffix("").as_posix())
        new = replace(old, data_dir=to)
        old.check()
        rows = erase_parquet(files.engine, files.eraser, old.path, new.path, bulk=True)
        # The earlier versions are forgotten, so a file from an older backup counts as damaged.
        new.record_version(checksum(new.path), rows or 0)
        for basis in bases.values():
            if old.name in basis.inputs and not has_changed(old, basis.inputs[old.name]):
                basis.inputs[old.name], has_new_bases = current_version(new, engine=files.engine), True
    remove(to / "cache")
    return bases if has_new_bases else None


def _draft_last_tables(periods: Periods, files: Files, to: Path) -> None:
    """A closed month that no longer has its inputs lives on in the tables that were last made from them."""
    data = periods.data
    for month in periods.closed.keys() - set(revisable_months(periods)):
        days = [data.snapshot("facts", day) for day in periods.days.get(month, [])]
        for snapshot in (data.snapshot("revised", month), data.snapshot(TAGS, month), *days):
            if not (tables := snapshot.current(None)):
                continue
            stored = dict(tables.manifest.tables)
            for name in stored:
                if files.erase(tables.path(name), draft := to / tables.path(name).relative_to(data.root)):
                    stored[name] = StoredTable(tables.rows(name), checksum(draft))
            manifest = files.eraser(
                msgspec.json.encode(msgspec.structs.replace(tables.manifest, tables=stored)).decode()
            )
            write_atomically(to / snapshot.root.relative_to(data.root) / "manifest.json", manifest.encode())


def _forget_warehouse(workspace: Workspace, to: Path) -> None:
    """A warehouse that is only brought up to date keeps deleted rows in its free blocks, so it is written anew."""
    records = published_records(workspace.data_dir)
    records.pop(workspace.warehouse_path.name, None)
    write_atomically(to / "published.json", msgspec.json.encode(records))
