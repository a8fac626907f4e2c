"""Takes days and months through the stages in order, and hands each one's result to the next."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TypeVar

from finops.closing.causes import Digests
from finops.closing.fill import added_dimensions, filled_ledger, unfilled_rows
from finops.closing.integrity import require_unchanged
from finops.closing.periods import Periods
from finops.closing.retention import expire_inputs
from finops.closing.revise import closed_before, revisable_months, revise
from finops.common.days import day_ranges, month_before, month_of, month_span
from finops.common.errors import FinopsError, UpstreamChangedError
from finops.common.progress import counted
from finops.common.run_options import RunOptions
from finops.common.side_by_side import side_by_side
from finops.config.workspace import Workspace
from finops.pipeline.lost_days import is_lost
from finops.pipeline.ranges import ranges
from finops.publish.release import publish
from finops.sources.kinds import feeds
from finops.stages.build import reading
from finops.stages.facts import MeasuredDay, build_facts, gaps_of, refuse_unpriceable
from finops.stages.ingest import fetch
from finops.stages.inputs.actual_inputs import note_adjustments
from finops.stages.inputs.later_runs import LaterRuns
from finops.stages.ledger import Month, Revisions, build_ledger, build_revision
from finops.stages.ledger_tables import Ledger
from finops.stages.stored_day import StoredDay
from finops.stages.usage import build_usage
from finops.store.bill_months import bill_partition
from finops.store.data_folder import locked_workspace
from finops.store.day_records import published_days
from finops.store.inputs import DamagedInputError, Partition, unreplaced
from finops.store.snapshots import Tables

T = TypeVar("T")
Advance = Callable[[str], None]
"""It is called with the name of a step each time that the step has finished a day, or all its work."""

_STORED_INPUTS_ONLY = RunOptions(offline=True)


def unreported(step: str) -> None:
    """This is the `Advance` of a caller that shows no progress."""


@dataclass(frozen=True)
class Built:
    """Records that a stage was built for a day, or that a kind of source was fetched again for it."""

    step: str
    day: date
    tables: Tables | None = None


class Runner:
    def __init__(self, periods: Periods, options: RunOptions = _STORED_INPUTS_ONLY) -> None:
        self.periods = periods
        self.built: list[Built] = []
        self.inputs: dict[str, Digests] = {}
        """`settle` notes here the digests of the stored inputs from which it worked each month out."""
        self._options = options

    def usage(self, days: list[date]) -> Iterator[tuple[date, Tables]]:
        return ((day, tables) for day, (_, tables) in self._in_ranges(days, self._usage, "days measured"))

    def facts(self, days: list[date], *, allow_gaps: bool = False) -> Iterator[tuple[date, Tables]]:
        """Prices the days, and records each one as run."""
        return ((day, tables) for day, (_, tables) in self._price(days, allow_gaps=allow_gaps))

    def settle(self) -> list[Ledger]:
        """Brings every month up to date, so that none mixes two price books. Call with the workspace lock held."""
        require_unchanged(self.periods)
        return self._repairing(self._settle_with_unreplaced_bills)

    def publish(self, ledgers: list[Ledger]) -> list[str]:
        """Returns the months whose exports were written."""
        periods = self.periods
        _require_published_days(periods)
        empty = [month for month in periods.open_months if all(ledger.month != month for ledger in ledgers)]
        written = publish(periods.workspace, ledgers, empty)
        expire_inputs(periods, ledgers)
        return written

    def _price(self, days: list[date], *, allow_gaps: bool) -> Iterator[tuple[date, tuple[StoredDay, Tables]]]:
        return self._in_ranges(days, partial(self._facts, allow_gaps=allow_gaps), "days priced")

    def _in_ranges(
        self, days: list[date], work: Callable[[list[date]], dict[date, T]], what: str
    ) -> Iterator[tuple[date, T]]:
        done = side_by_side(lambda some: self._repairing(partial(work, some)), ranges(self.periods.data, days))
        return counted((day for some in done for day in some.items()), what, len(days))

    def _usage(self, days: list[date]) -> dict[date, tuple[StoredDay, Tables]]:
        periods = self.periods
        stored = {day: StoredDay.read(periods.workspace_for(month_of(day)), periods.data, day) for day in days}
        usage = self._noted("usage", build_usage(periods.data, stored))
        return {day: (stored[day], usage[day]) for day in days}

    def _facts(self, days: list[date], *, allow_gaps: bool) -> dict[date, tuple[StoredDay, Tables]]:
        measured: dict[date, MeasuredDay] = {}
        # A run that fills a gap stores the inputs and then clears the record, so the record is read first.
        accepted = {day: self.periods.data.day_records.accepted_gaps(day) for day in days}
        for day, (stored, usage) in self._usage(days).items():
            try:
                one = MeasuredDay.of(stored, usage, self.periods.classes_on(day))
                refuse_unpriceable(stored, usage, self._accepted_gaps(stored, usage, accepted[day], allow_gaps))
            except FinopsError:
                # The earlier days are priced and recorded now, so that they need not wait until this one is mended.
                self._record(measured)
                raise
            measured[day] = one
        return {day: (measured[day].stored, facts) for day, facts in self._record(measured).items()}

    def _accepted_gaps(self, stored: StoredDay, usage: Tables, accepted: list[str], allow_gaps: bool) -> list[str]:
        periods, day, gaps = self.periods, stored.day, gaps_of(usage)
        if allow_gaps or periods.accepts_gaps(day):
            return gaps
        # A gap that was accepted once stays accepted, or the look-back would fail on it for nights to come.
        return [one for one in gaps if one in accepted or is_lost(stored.workspace, periods.data, one, day)]

    def _record(self, measured: dict[date, MeasuredDay]) -> dict[date, Tables]:
        """Prices the days, and records that they have been run."""
        facts = self._noted("facts", build_facts(self.periods.data, measured))
        if not self.periods.preview:
            for day, tables in facts.items():
                with reading([tables.path("coverage")]):
                    coverage = tables.read("coverage")
                self.periods.data.day_records.add(day, gaps_of(measured[day].usage), coverage)
        return facts

    def _settle_with_unreplaced_bills(self) -> list[Ledger]:
        """A delivery can move a charge to another day, so all days of a month must be priced from the same one."""
        periods = self.periods
        bills = [
            bill_partition(periods.data, bill.name, month_span(month)[0])
            for month in periods.days
            for bill in periods.workspace_for(month).settings.bills
        ]
        with unreplaced({bill: bill.state() for bill in bills}):
            return self._settle()

    def _settle(self) -> list[Ledger]:
        periods = self.periods
        facts: dict[str, list[Tables]] = {month: [] for month in [*revisable_months(periods), *periods.open_months]}
        self.inputs = {month: {} for month in facts}
        days = [day for month in facts for day in periods.days.get(month, [])]
        by_day = self._kept_facts(facts)
        for day, (stored, tables) in self._price(days, allow_gaps=False):
            facts[month_of(day)].append(tables)
            by_day[day] = tables
            self.inputs[month_of(day)] |= stored.digests
        later = LaterRuns(by_day)
        revisions = revise(periods, facts, self.inputs, later) if periods.closed else Revisions()
        ledgers = {
            month: filled_ledger(periods, month, self._as_closed(month, revisions) if month in facts else None)
            for month in periods.closed
        }
        revisions = replace(revisions, unfilled=unfilled_rows(list(ledgers.values())))
        for month in counted(periods.open_months, "months settled"):
            is_closing = periods.preview is not None and periods.preview.closing == month
            inputs = Month(
                month,
                periods.workspace,
                facts[month],
                prior=ledgers.get(month_before(month)),
                earlier=list(ledgers.values()),
                revisions=revisions if month == periods.correction_month else Revisions(),
                status="closed" if is_closing else "open",
                prior_revised=closed_before(periods, revisions, month) or ledgers.get(month_before(month)),
                earlier_revised=[*revisions.revised.values(), *(one for one in ledgers.values() if not one.closed)],
                later_runs=later.of(month),
            )
            ledger = build_ledger(periods.data, inputs)
            if note_adjustments(periods.workspace, periods.data, month, ledger):
                ledger = build_ledger(periods.data, inputs)
            if facts[month] or is_closing or ledger.rows("ledger") or ledger.rows("findings"):
                ledgers[month] = ledger
        return list(ledgers.values())

    def _kept_facts(self, priced: Collection[str]) -> dict[date, Tables]:
        """A closed month that has lost its inputs still says how the runs of the month before it ended."""
        days = self.periods.days
        lost = [
            day for month in days if month not in priced and month > min(priced, default=month) for day in days[month]
        ]
        return {day: tables for day in lost if (tables := self.periods.data.snapshot("facts", day).current(None))}

    def _as_closed(self, month: str, revisions: Revisions) -> Tables:
        """Returns the month worked out again under its close's rules, so that its charges have the frozen teams."""
        if not (self.periods.closed[month].restatement.exists() and added_dimensions(self.periods, month)):
            return revisions.revised[month]
        periods = self.periods.before_restatement(month)
        facts = [tables for _, tables in Runner(periods).facts(periods.days.get(month, []))]
        inputs = Month(
            month, periods.workspace_for(month), facts, prior_revised=closed_before(periods, revisions, month)
        )
        return build_revision(periods.data, inputs, "", with_tags=True)

    def _noted(self, stage: str, days: dict[date, Tables]) -> dict[date, Tables]:
        self.built += [Built(stage, day, tables) for day, tables in days.items() if tables.is_new]
        return days

    def _repairing(self, work: Callable[[], T]) -> T:
        """Starts again if another run changed what was being read, or once a damaged input is fetched again."""
        fetched: set[Partition] = set()
        while True:
            try:
                return work()
            except UpstreamChangedError:
                continue
            except DamagedInputError as damage:
                if self._options.offline or damage.partition in fetched:
                    raise
                fetched.add(partition := damage.partition)
            for feed in feeds(self.periods.workspace.settings, partition.day):
                if partition in feed.partitions(self.periods.data, partition.day):
                    fetch(self.periods.workspace, feed, partition.day, RunOptions())
                    self.built.append(Built(feed.kind.name, partition.day))


@contextmanager
def locked_runner(root: Path, options: RunOptions = _STORED_INPUTS_ONLY) -> Iterator[Runner]:
    with locked_workspace(root) as workspace:
        yield Runner(Periods(workspace), options)


def settle_and_publish(
    root: Path, options: RunOptions = _STORED_INPUTS_ONLY, advance: Advance = unreported
) -> Workspace:
    """Returns the workspace with the settings that were published, which may be newer than the caller's."""
    with locked_runner(root, options) as runner:
        ledgers = runner.settle()
        advance("ledger")
        runner.publish(ledgers)
    advance("published")
    return runner.periods.workspace


def _require_published_days(periods: Periods) -> None:
    """Losing the record of a day must not quietly take its cost out of the warehouse."""
    lost = [
        day
        for day in published_days(periods.workspace.warehouse_path)
        if day >= periods.first_day and month_of(day) not in periods.closed
        if periods.workspace.settings.accounts_for(day) and day not in periods.days.get(month_of(day), [])
    ]
    if lost:
        raise FinopsError(
            f"These days are published, and {periods.data.day_records.folder} has no record that they were run: "
            f"{day_ranges(lost)}. Restore it from a backup, or run them again."
        )
