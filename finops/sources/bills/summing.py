"""Reads one file of a bill into summed rows, and says what is wrong with one that cannot be read."""

import uuid
from datetime import date, datetime
from pathlib import Path

import duckdb
import msgspec

from finops.common.errors import SourceError
from finops.engine.database import Engine
from finops.sources.bills.cells import Column, NoBillError, Table, cell_query, focus_columns
from finops.sources.bills.layouts import is_table, month_folder, numbered_part
from finops.sources.bills.listing import BillFile
from finops.sources.bills.order import Order
from finops.sources.bills.tables import MalformedCsvError, last_byte, open_table, refuse_cut_record, unreadable
from finops.store.erased.fetches import ErasedNames

_LARGE_BYTES = 2**20
_ENOUGH_BYTES = 2**29
_TIMED_BYTES = 2**25
"""Summing by the hour would slow a larger file, which is seldom an export of the latest hours."""
_A_NUMBER = "Write a plain number with a decimal point, such as 1234.5"
_A_TIME = "Write it with a four-digit year first, such as 2026-03-31T00:00:00Z"
_CURES = {
    "billed": _A_NUMBER,
    "effective": _A_NUMBER,
    "currency": "Write a three-letter code such as USD; for empty cells, set the bill's `currency`",
}


class DayUsage(msgspec.Struct, array_like=True):
    """This sums up the usage rows of one day."""

    day: date
    first_start: datetime
    last_end: datetime
    cost: float
    is_timed: bool = False
    """The day's rows are stored with the several times at which they start."""
    first_hour: datetime | None = None
    """The first row that is shorter than a day starts at this time."""

    def __add__(self, other: "DayUsage") -> "DayUsage":
        start, end = min(self.first_start, other.first_start), max(self.last_end, other.last_end)
        hour = min(filter(None, (self.first_hour, other.first_hour)), default=None)
        return DayUsage(self.day, start, end, round(self.cost + other.cost, 9), self.is_timed and other.is_timed, hour)


class Content(msgspec.Struct):
    """This is what a file holds for one month. See bill_file_month.sql."""

    records: int
    unreadable_tags: int
    days: list[tuple[date, str, str]]
    """Each day has a digest of all the rows that start on it, and a hash of its earliest row."""
    used_days: list[date]
    used_until: datetime | None
    spanned_days: list[date]
    accounts: list[tuple[str, datetime, datetime]]
    """Each account has the first and the last start of its charges."""
    samples: list[tuple[date, list[int]]] = []
    """Each day has the hashes of its earliest charges."""
    uses: list[DayUsage] = []
    is_daily: bool = True
    """This is false if all the usage rows span days."""
    hours: list[tuple[datetime, int]] = []
    """In a file that is summed by the hour, each hour has the hash of its first charge."""
    origins: list[tuple[str, str]] = []
    """Each invoice, currency, billing account and provider is given by its kind and a digest."""

    @property
    def days_of_use(self) -> list[date]:
        return [use.day for use in self.uses] if self.samples else self.used_days


class Summary(msgspec.Struct):
    months: dict[date, Content]
    has_effective_cost: bool
    has_oracles_columns: bool
    refusal: str | None = None
    """This says why the file is no bill at all."""


def sum_file(order: Order, file: BillFile) -> tuple[Summary, Path | None]:
    """Returns the file's summary, and the Parquet file of its `bill_row`."""
    try:
        with file.on_disk():
            try:
                return _sum(order, file, tidy=False)
            except MalformedCsvError:
                return _sum(order, file, tidy=True)
    except NoBillError as error:
        # Without one of its parts, an export would pass for a smaller one.
        if numbered_part(file.name) and is_table(file.name):
            raise
        return Summary({}, False, False, str(error).replace(file.name, file.stored_name)), None


def _sum(order: Order, file: BillFile, *, tidy: bool) -> tuple[Summary, Path]:
    # Two large files are read at once, each on an instance of its own.
    limit = order.data.part_of_memory(1 / 2, _ENOUGH_BYTES)
    with order.data.engine(memory_limit=limit) if file.size > _LARGE_BYTES else order.engine.apart() as engine:
        table = None
        try:
            table = open_table(engine, file.path, file.name, tidy=tidy)
            columns = focus_columns(table, has_currency=bool(order.bill.currency))
            ending = last_byte(file.path) if table.header_rows else b"\n"
            cells = cell_query(table.scan, columns, file.stored_name, has_resources=order.has_resources)
            provide_cells(engine, order, cells, is_timed=file.size <= _TIMED_BYTES and not month_folder(file.name))
            engine.build("bill_charge")
            refuse_cut_record(engine, table, columns, ending)
            _check(engine, table, columns)
        except duckdb.Error as error:
            if isinstance(error, duckdb.OutOfMemoryException | duckdb.InterruptException) or "space left" in str(error):
                raise
            raise unreadable(file.name, table, str(error)) from None
        months = {row["month"]: msgspec.convert(row, Content) for row in engine.read("bill_file_month")}
        is_oracles = any(column.title.lower().startswith("oci_") for column in table.columns)
        summary = ErasedNames.of(order.data.root).without(Summary(months, "effective" in columns, is_oracles), Summary)
        return summary, save_rows(engine, order, "bill_row")


def provide_cells(engine: Engine, order: Order, query: str, *, is_timed: bool = False) -> None:
    bill = order.bill
    settings = {"provider": bill.provider or bill.name, "currency": bill.currency, "tag_keys": order.tag_keys}
    engine.provide_rows({"bill_file": [{"is_timed": is_timed, **settings}]})
    engine.provide_view("bill_cell", query)


def save_rows(engine: Engine, order: Order, relation: str) -> Path:
    """Writes the relation to a file that lasts until the bill is imported."""
    path = order.engine.scratch / f"{uuid.uuid4().hex}.parquet"
    engine.build(relation)
    engine.write(f"from {relation}", path, bulk=True)
    # The rows are compared with the stored ones before they are merged.
    ErasedNames.of(order.data.root).erase_file(engine, path)
    return path


def _check(engine: Engine, table: Table, columns: dict[str, Column]) -> None:
    is_from_litellm, has_fault = engine.value("select [bool_or(is_from_litellm), bool_or(has_fault)] from bill_charge")
    if is_from_litellm:
        raise SourceError(
            f"{table.name} is LiteLLM's FOCUS export (its BillingAccountType is 'API Key'). That is the gateway's "
            "estimate, not an invoice. Read LiteLLM under `gateways`, and move the file out of the bill's `files`."
        )
    if has_fault:
        [fault] = engine.read("bill_fault")
        problem = "is empty" if fault["text"] is None else f"is {fault['text']!r}, which cannot be read"
        raise SourceError(
            f"{table.name}, row {fault['position'] + table.header_rows}: {columns[fault['cell']].title} {problem}. "
            f"{_CURES.get(fault['cell'], _A_TIME)}, or export the bill again."
        )
