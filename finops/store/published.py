"""Records the published files and folders, and the key under which each was built."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from finops.store.atomic import Drafts, drafting, read_notes
from finops.store.digests import stamp
from finops.store.snapshots import Notes

_RECORDS = "published.json"


class Record(msgspec.Struct):
    key: str = msgspec.field(name="made_from")
    stamp: str
    """This is the stamp that the files had once they were in place."""
    notes: Notes = {}


@dataclass(frozen=True)
class Publication:
    drafts: Drafts
    records: dict[str, Record]
    written: dict[Path, Record]
    draft_of: dict[Path, Path] = field(default_factory=dict)

    def at(self, path: Path) -> "PublishedPath":
        return PublishedPath(self, path)


@dataclass(frozen=True)
class PublishedPath:
    publication: Publication
    path: Path

    def untouched(self) -> Record | None:
        record = self.publication.records.get(self.path.name)
        return record if record and record.stamp == stamp(self.path) else None

    def current(self, key: str) -> Path | None:
        record = self.untouched()
        return self.path if record and record.key == key else None

    def draft(self, scratch: Path) -> Path:
        return self.publication.drafts.add(self.path)

    def keep(self, key: str, draft: Path, notes: Notes) -> Path:
        self.publication.written[self.path], self.publication.draft_of[self.path] = Record(key, "", notes), draft
        return self.path

    def notes(self) -> Notes:
        """Returns the notes of the file that `build` has just written or kept."""
        return (self.publication.written.get(self.path) or self.publication.records[self.path.name]).notes

    def amend(self) -> tuple[Path, Notes]:
        """Returns a draft of that file and its notes, for the caller to change."""
        if self.path not in self.publication.written:
            record = self.publication.records[self.path.name]
            self.keep(record.key, shutil.copyfile(self.path, self.publication.drafts.add(self.path)), record.notes)
        return self.publication.draft_of[self.path], self.notes()


def published_records(data_dir: Path) -> dict[str, Record]:
    return read_notes(data_dir / _RECORDS, Record)


@contextmanager
def publishing(data_dir: Path) -> Iterator[Publication]:
    """What was built in the block is swapped in if all of it succeeds. Call with the workspace lock held."""
    with drafting() as drafts:
        publication = Publication(drafts, published_records(data_dir), {})
        yield publication
    for path, record in publication.written.items():
        publication.records[path.name] = Record(record.key, stamp(path), record.notes)
    with drafting() as drafts:
        drafts.add(data_dir / _RECORDS).write_bytes(msgspec.json.encode(publication.records))
