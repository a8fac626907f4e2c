"""The ingest stage fetches a day of a source, and merges it into the stored inputs."""

import logging
from collections.abc import Iterator
from datetime import date, datetime
from functools import partial

from finops.common.days import month_of
from finops.common.errors import FinopsError, SourceError
from finops.common.progress import counted
from finops.common.run_options import RunOptions
from finops.common.side_by_side import side_by_side
from finops.config.settings import Settings
from finops.config.workspace import Workspace
from finops.engine.database import Engine
from finops.sources.http import RequestError
from finops.sources.kinds import SOURCE_KINDS, Feed, feeds
from finops.stages.bill_ingest import ingest_bills
from finops.stages.gaps import FILES_NOTE, Gaps, log_files
from finops.stages.receipts import Receipt
from finops.store.data_folder import DataFolder, is_large
from finops.store.inputs import HOURS_NOTE, Partition

_log = logging.getLogger(__name__)

BILLS = "bill"
"""Bills are ingested like a kind of source, but stored by month."""


def kinds_in_use(settings: Settings) -> list[str]:
    return [*dict.fromkeys(feed.kind.name for feed in feeds(settings)), *([BILLS] if settings.bills else [])]


def ingest(workspace: Workspace, kind: str, days: list[date], options: RunOptions) -> Iterator[tuple[date, int]]:
    """Yields the rows stored for each day. A source or a day that fails does not keep the others from being stored.

    A day whose saved files are unchanged is not read again. Afterwards the sources are asked for the other days of the
    open months that they lacked.
    """
    data = DataFolder(workspace)
    data.sweep()
    if kind == BILLS:
        yield from ingest_bills(workspace, days, options)
        return
    failures: dict[str, SourceError] = {}
    down: set[str] = set()
    gaps = Gaps(workspace)

    def store(shared: Engine, day: date) -> int:
        found = []
        for feed in feeds(workspace.settings, day):
            # A server that is down would cost its retries again for each day.
            if feed.kind.name != kind or feed.owner.name in down:
                continue
            try:
                if not options.offline:
                    receipt = Receipt(workspace, feed, day)
                    if options.replace_inputs or not (feed.reads_only_files and receipt.is_current()):
                        with shared.apart() as engine:
                            _fetch(engine, workspace, receipt, options)
                found.append(feed.partitions(data, day)[0].stored())
            except SourceError as failure:
                failures.setdefault(feed.owner.name, failure)
                if not (feed.source.files or _is_about_the_day(failure)):
                    down.add(feed.owner.name)
        return sum(one.rows for one in found if one)

    # New days go first. Once their files are known to hold nothing of the others, those need not be read again.
    days = sorted(days, key=lambda day: day in gaps.open_days)
    with data.engine() as shared:
        first = store(shared, days[0])
    yield days[0], first
    if rest := days[1:]:
        # The first day shows how large the others are likely to be. A large one takes all cores by itself.
        size = sum(data.input_bytes(days[0], dataset) for dataset in SOURCE_KINDS[kind].all_datasets)
        with data.engine(is_large=is_large(size)) as shared:
            work = partial(store, shared)
            done = map(work, rest) if shared.is_large else side_by_side(work, rest)
            yield from zip(counted(rest, f"more days of {SOURCE_KINDS[kind].title}"), done, strict=True)
    if failures:
        raise SourceError("\n".join(map(str, failures.values())))
    if not options.offline:
        known = [(feed, day) for day in gaps.open_days if day not in days for feed in gaps.on(day, kind)]
        _fetch_again(workspace, [one for one in known if gaps.is_due(*one)])


def retry_gaps(workspace: Workspace, month: str) -> None:
    """Asks for all that an open month is known to lack, however often it was asked for before."""
    gaps = Gaps(workspace)
    days = [day for day in gaps.open_days if month_of(day) == month]
    _fetch_again(workspace, [(feed, day) for kind in SOURCE_KINDS for day in days for feed in gaps.on(day, kind)])


def _fetch_again(workspace: Workspace, known: list[tuple[Feed, date]]) -> None:
    """A failure leaves the day as it was, with its gap held aside, and so does not fail the run."""
    down: set[str] = set()
    for feed, day in counted(known, "earlier gaps asked for again"):
        if (place := feed.kind.place_of(feed.owner)) in down:
            continue
        try:
            fetch(workspace, feed, day, RunOptions(), is_retry=True)
        except FinopsError as failure:
            if not _is_about_the_day(failure):
                _log.warning("%s still has a gap, as it could not be fetched again. %s", day, failure)
                down |= set() if feed.source.files else {place}


def _is_about_the_day(failure: FinopsError) -> bool:
    """Tells whether the server is up and refused only this request, as for a day that it no longer keeps."""
    return isinstance(failure, RequestError) and failure.status in (400, 402, 410, 422)


def fetch(workspace: Workspace, feed: Feed, day: date, options: RunOptions, *, is_retry: bool = False) -> None:
    """Fetches and stores the day, even if nothing seems to have changed."""
    with DataFolder(workspace).engine() as engine:
        _fetch(engine, workspace, Receipt(workspace, feed, day), options, is_retry=is_retry)


def fetch_since(workspace: Workspace, feed: Feed, since: datetime) -> None:
    """Stores a day that may lack all that lies before that time, so `workspace` must have a scratch data folder."""
    with DataFolder(workspace).engine() as engine:
        _fetch(engine, workspace, Receipt(workspace, feed, since.date(), since), RunOptions())


def _fetch(
    engine: Engine, workspace: Workspace, receipt: Receipt, options: RunOptions, *, is_retry: bool = False
) -> None:
    data, feed, day, kind = DataFolder(workspace), receipt.feed, receipt.day, receipt.feed.kind
    partitions = feed.partitions(data, day)
    notes = {HOURS_NOTE: receipt.hours, FILES_NOTE: " ".join(log_files(workspace, feed, day))}
    fetched = kind.fetch(engine, workspace, feed.owner, day, receipt.index)
    if not fetched.has_day:
        _keep_unless_told(partitions[0], kind.place_of(feed.owner), options)
    with partitions[0].lock():
        for partition in reversed(partitions):
            if fetched.has_day or not kind.may_be_quiet or (fetched.has_remarks and not _holds_day(partition)):
                partition.merge(engine, replace=options.replace_inputs, notes=fetched.notes | notes)
            elif options.replace_inputs:
                partition.discard()
        kind.after_storing(engine, partitions[0])
        # A server's receipt only records that a gap has been asked for once more.
        if feed.source.files or is_retry:
            receipt.save(fetched.read_window or kind.read_window)


def _holds_day(partition: Partition) -> bool:
    held = partition.stored()
    return held is not None and held.has_day


def _keep_unless_told(partition: Partition, place: str, options: RunOptions) -> None:
    """Refuses to replace stored rows with nothing, which more often means a wrong address than an empty day."""
    if options.replace_inputs and not options.allow_gaps and partition.has_rows():
        raise SourceError(
            f"{place} has nothing for {partition.day}, so what is stored was not replaced. "
            "Add --allow-gaps to discard it all the same."
        )
