"""Describes a day's stored inputs, which the ingest stage hands on, and gives them to an engine."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import pyarrow as pa

from finops.common.days import finished_hours, today
from finops.config.workspace import Workspace
from finops.engine.database import Engine, quote_text
from finops.engine.day_range import DayRange
from finops.sources.kinds import SOURCE_KINDS, Feed, feeds
from finops.store.bill_months import DATASET, BillMonth, bill_month, counted_rows
from finops.store.data_folder import DataFolder
from finops.store.datasets import SCHEMAS
from finops.store.inputs import HOURS_NOTE, Partition, Stored, unchanged
from finops.store.shared_reports import shared_reports

_REQUEST_COLUMNS = "* exclude (tags_with_masks) replace (coalesce(tags_with_masks, tags) as tags), tags as plain_tags"
"""Dimensions read `tags`. Rules read `plain_tags`, which are the same whatever the dimensions."""
_OTHER_SOURCE = {"opencost": "prometheus", "prometheus": "opencost"}


def expected_partitions(workspace: Workspace, data: DataFolder, day: date) -> list[Partition]:
    return [one for feed in feeds(workspace.settings, day) for one in _or_the_other_source(data, feed, day)]


def _or_the_other_source(data: DataFolder, feed: Feed, day: date) -> list[Partition]:
    """After a change of `holdings`, a day that the new source lacks keeps the pods that the old one gave."""
    own = feed.partitions(data, day)
    if not (feed.has_holdings and feed.kind.name in _OTHER_SOURCE):
        return own
    other = [
        data.partition(name, feed.owner.name, day) for name in SOURCE_KINDS[_OTHER_SOURCE[feed.kind.name]].holdings
    ]
    if other[0].path.exists() and not own[0].has_rows() and other[0].has_rows():
        return other + own[len(feed.kind.holdings) :]
    return own


@dataclass(frozen=True)
class StoredDay:
    workspace: Workspace
    """It has the rules of the day's month."""
    day: date
    expected: list[Partition]
    found: dict[Partition, Stored]
    bills: dict[str, BillMonth]
    """It has the day's month of each bill. The usage stage does not read them."""
    reports: pa.Table
    """These are the gateways' reports of the calls that this day shares with other days."""

    @classmethod
    def read(cls, workspace: Workspace, data: DataFolder, day: date) -> "StoredDay":
        expected = expected_partitions(workspace, data, day)
        found = {partition: stored for partition in expected if (stored := partition.stored())}
        bills = (bill.name for bill in workspace.settings.bills if bill.applies_on(day))
        months = {name: month for name in bills if (month := bill_month(data, name, day))}
        reports = shared_reports([one for one in found if one.dataset == "request"])
        return cls(workspace, day, expected, found, months, reports)

    @property
    def finished_hours(self) -> int:
        """Today ends where it did at its last fetch, so that a later run does not take the hours since for a gap."""
        if self.day != today():
            return 24
        fetched = (int(one.notes.get(HOURS_NOTE, 0)) for one in self.found.values())
        return max(fetched, default=0) or max(len(finished_hours(self.day)), 1)

    @property
    def digests(self) -> dict[str, str]:
        held = self.found | {month.partition: month.stored for month in self.bills.values()}
        return {partition.name: stored.digest for partition, stored in held.items()}

    @property
    def content(self) -> object:
        """It differs whenever the rows that the usage stage reads do."""
        return [{partition.name: stored.digest for partition, stored in self.found.items()}, self.reports.to_pylist()]

    @property
    def bill_content(self) -> object:
        return {name: [one.digest for one in month.totals_on(self.day)] for name, month in self.bills.items()}


def provide_inputs(days: DayRange, stored: list[StoredDay]) -> None:
    """Defines `shared_report` and each `stored_<dataset>` but the bills. The files are read as the work goes on."""
    partitions = [partition for day in stored for partition in day.found]
    for partition in partitions:
        partition.check()
    _provide(days, partitions, {one.day: one.reports for one in stored})


def provide_bills(days: DayRange, stored: list[StoredDay]) -> None:
    """Defines `stored_bill`."""
    months = [(day.day, month) for day in stored for month in day.bills.values()]
    digests = {month.partition: month.stored.digest for _, month in months}
    days.engine.provide_arrow("no_bill", SCHEMAS[DATASET].empty_table())
    parts = ["select day as for_day, '' as bill, * from no_bill"]
    with unchanged(digests):
        for partition in digests:
            wanted = ", ".join(quote_text(day) for day, month in months if month.partition == partition)
            rows = f"({counted_rows(partition)}) where day in ({wanted})"
            parts.append(f"select day as for_day, {quote_text(partition.source)} as bill, * from {rows}")
        days.provide("stored_bill", " union all by name ".join(parts))


def provide_stored(engine: Engine, partitions: list[Partition], reports: pa.Table) -> None:
    """Defines the same as `provide_inputs`, from some of one day's partitions."""
    _provide(DayRange(engine, [partitions[0].day]), partitions, {partitions[0].day: reports})


def provide_nothing(engine: Engine) -> None:
    """Defines all stored inputs without rows."""
    days = DayRange(engine, [date.min])
    _provide(days, [], {date.min: shared_reports([])})
    provide_bills(days, [])


def _provide(days: DayRange, partitions: list[Partition], reports: Mapping[date, pa.Table]) -> None:
    """Each stored row gets the name of its cluster, gateway or service."""
    dated = [table.append_column("for_day", pa.repeat(day, len(table))) for day, table in reports.items()]
    days.engine.provide_arrow("_reports", pa.concat_tables(dated))
    days.provide("shared_report", "from _reports")
    for kind in SOURCE_KINDS.values():
        for dataset in kind.all_datasets:
            columns = _REQUEST_COLUMNS if dataset == "request" else "*"
            parts = [
                f"select date '{one.day}' as for_day, {quote_text(one.source)} as {kind.owner}, {columns} "
                f"from ({one.query()})"
                for one in partitions
                if one.dataset == dataset
            ]
            if parts:
                days.provide(f"stored_{dataset}", " union all by name ".join(parts), is_streamed=True)
            else:
                days.engine.provide_arrow(f"no_{dataset}", SCHEMAS[dataset].empty_table())
                nothing = f"select null::date as for_day, '' as {kind.owner}, {columns} from no_{dataset}"
                days.provide(f"stored_{dataset}", nothing)
