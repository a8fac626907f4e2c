"""Finds the days of the open months that a source is known to lack, and says when to ask for them again."""

from contextlib import suppress
from datetime import date
from pathlib import Path

import pyarrow as pa

from finops.common.days import DAY, month_of
from finops.config.workspace import Workspace
from finops.sources.files import find_files, is_dated
from finops.sources.kinds import Feed, feeds
from finops.stages.receipts import Receipt
from finops.store.data_folder import DataFolder
from finops.store.digests import fingerprint
from finops.store.inputs import DamagedInputError

_LONGEST_WAIT = 62 * DAY
"""A gap this long before the latest day run is not asked for again. That bounds the work where no month is closed."""
_KIND_OF_COVERAGE = {"kube_state_metrics": "prometheus"}
FILES_NOTE = "files"
"""A stored log notes its `log_files`. Unlike a receipt, the note outlives the cache, an upgrade and a restore."""


def log_files(workspace: Workspace, feed: Feed, day: date) -> list[str]:
    """Returns a hash of the name and size of each file of a log that is named for the day."""
    named = [one for one in feed.source.files if feed.kind.may_be_quiet and is_dated([one])]
    paths = filter(Path.is_file, find_files(workspace, named, day))
    return [fingerprint(path.parent.name, path.name, path.stat().st_size)[:16] for path in paths]


class Gaps:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._data = workspace, DataFolder(workspace)
        closed = max(self._data.closed_months(), default="")
        days = self._data.days_run()
        self.open_days = [day for day in days if month_of(day) > closed and workspace.settings.accounts_for(day)]

    def on(self, day: date, kind: str) -> list[Feed]:
        """Returns the sources of that kind that gave nothing for the day, or only a part of it."""
        of_kind = [feed for feed in feeds(self._workspace.settings, day) if feed.kind.name == kind]
        partial = self._incomplete(day) if of_kind else set()
        return [feed for feed in of_kind if (kind, feed.owner.name) in partial or self._lacks_rows(feed, day)]

    def is_due(self, feed: Feed, day: date) -> bool:
        """Tells whether to fetch the gap again. Files must have changed, and a partial day is asked for once more."""
        if not (feed.source.files and is_dated(feed.source.files)) and day < self.open_days[-1] - _LONGEST_WAIT:
            # A source that was added after the day was run is still asked once.
            sources = self._data.day_records.most_seen(day)
            return bool(sources) and f"{feed.kind.name}/{feed.owner.name}" not in sources
        if not feed.source.files and self._lacks_rows(feed, day):
            return True
        return not Receipt(self._workspace, feed, day).is_current()

    def _lacks_rows(self, feed: Feed, day: date) -> bool:
        try:
            stored = feed.partitions(self._data, day)[0].stored()
        except DamagedInputError:
            # The stage that reads it has it fetched again, and says so.
            return False
        if not (stored and stored.rows):
            return True
        if not (feed.kind.may_be_quiet and feed.source.files):
            return False
        # A log looks whole with any one of its files, so only the arrival of another shows that it was not.
        # An earlier release did not note what it read, so its days are read once more.
        noted = stored.notes.get(FILES_NOTE)
        return noted is None or not set(log_files(self._workspace, feed, day)) <= set(noted.split())

    def _incomplete(self, day: date) -> set[tuple[str, str]]:
        # Facts that are lost or damaged are built again by this run, and the next one sees their gaps.
        with suppress(OSError, pa.ArrowException):
            if facts := self._data.snapshot("facts", day).unchecked():
                lacking = (row for row in facts.read("coverage") if row["status"] != "complete")
                return {(_KIND_OF_COVERAGE.get(row["kind"], row["kind"]), row["name"]) for row in lacking}
        return set()
