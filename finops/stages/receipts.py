"""Remembers what a day's last fetch depended on, so that the day is not read again while all of that is unchanged.

The receipts are in the cache. A day whose receipt is lost is simply read again.
"""

from datetime import date, datetime
from pathlib import Path

import msgspec

from finops.common.days import DAY, days_between, finished_hours, midnight
from finops.config.workspace import Workspace
from finops.sources.fetched import ReadWindow
from finops.sources.files import FileIndex, file_stamp, filled_in, find_files, is_dated
from finops.sources.kinds import Feed
from finops.stages.code import code_digest
from finops.store.atomic import read_notes, write_atomically
from finops.store.data_folder import DataFolder
from finops.store.digests import checksum, fingerprint
from finops.store.masks import saved_masks


class Receipt:
    """It looks at the source's files when it is made. Make it before they are read, so that a later change shows."""

    def __init__(self, workspace: Workspace, feed: Feed, day: date, since: datetime | None = None) -> None:
        self.feed, self.day, self.hours = feed, day, len(finished_hours(day))
        self._data, settings = DataFolder(workspace), workspace.settings
        # The readers use no other settings. They need all the clusters' names, as one file can hold several.
        reading = settings.clusters, settings.dimensions, settings.spreadsheets
        self._reading = fingerprint(code_digest(), feed.owner, feed.datasets, reading)
        name = f"{feed.kind.name}-{feed.owner.name}"
        self._path = self._data.cache(f"receipts/{name}/{day}")
        self.index = FileIndex(self._data.cache(f"{name}-{self._reading[:12]}"), since)
        patterns = self._patterns(feed.kind.read_window.days(day))
        self._found = {pattern: find_files(workspace, [pattern], day) for pattern in patterns}
        self._stamps = {path: self.index.stamp(path) for paths in self._found.values() for path in paths}
        self._distant_before = self._distant_state()

    def is_current(self) -> bool:
        """Tells whether the files, the settings, the code and the stored inputs are all as the last fetch left them."""
        return any(state == self._state(window) for state, window in read_notes(self._path, ReadWindow).items())

    def save(self, window: ReadWindow) -> None:
        """Call it when all of the fetch is stored, with the day's lock still held."""
        # A distant day that has changed since may have been stored too late to get its records from this fetch.
        if self._distant_state() == self._distant_before:
            write_atomically(self._path, msgspec.json.encode({self._state(window): window}))

    def _state(self, window: ReadWindow) -> str:
        masks = saved_masks(self._data.root)
        return fingerprint(self._reading, masks, self.hours, self._source_state(window), self._stored_state())

    def _patterns(self, days: list[date]) -> set[str]:
        return {filled_in(pattern, day) for pattern in self.feed.patterns for day in days}

    def _named_for_the_day(self) -> set[Path]:
        dated = (filled_in(pattern, self.day) for pattern in self.feed.patterns if is_dated([pattern]))
        return {path for pattern in dated for path in self._found[pattern]}

    def _source_state(self, window: ReadWindow) -> object:
        """A file that is known to hold only other days is left out, or each night's new file would change all days."""
        start, end = midnight(self.day) - window.margin, midnight(self.day) + DAY + window.margin
        paths = {path for pattern in self._patterns(window.days(self.day)) for path in self._found[pattern]}
        read = self._named_for_the_day() | {path for path in paths if self.index.may_hold(path, start, end)}
        # A day without records counts as quiet once the files have records both before it and after it.
        spans = list(filter(None, map(self.index.span, paths)))
        sides = any(first < end for first, _ in spans), any(last >= start for _, last in spans)
        return [(path, self._stamps[path]) for path in sorted(read)], sides

    def _stored_state(self) -> object:
        paths = [one.path for one in self.feed.partitions(self._data, self.day)]
        # The reports that the day shares are compared by content, as another day's fetch may write them again.
        shared = sorted(paths[0].parent.glob(f"*/{paths[0].name}"))
        return [*map(file_stamp, paths), *self._distant_state(), *map(checksum, shared)]

    def _distant_state(self) -> list[str]:
        days = self._distant_days() if self.feed.kind.fills_other_days else []
        paths = (one.path for day in days for one in self.feed.partitions(self._data, day))
        return [file_stamp(path) for path in paths if path.exists()]

    def _distant_days(self) -> list[date]:
        """These days do not read the day's files. They get their records from its fetch, if they are stored by then."""
        spans = filter(None, map(self.index.span, self._named_for_the_day()))
        days = {day for first, last in spans for day in days_between(first.date(), last.date())}
        return sorted(days.difference(self.feed.kind.read_window.days(self.day)))
