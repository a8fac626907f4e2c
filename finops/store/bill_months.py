"""Reads a bill's stored months. Each is one file, so that a new delivery replaces the old in one step."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache

import msgspec

from finops.engine.database import open_engine
from finops.store.data_folder import DataFolder
from finops.store.datasets import SCHEMAS
from finops.store.inputs import Partition, Stored, unchanged

DATASET = "bill"


class Remark(msgspec.Struct, frozen=True):
    """A remark becomes a finding about the bill."""

    code: str
    message: str
    costs: dict[str, Decimal] = {}
    """These costs are left out, by currency."""


class BillNotes(msgspec.Struct):
    """These are stored with the rows, as the note `bill`."""

    hours: dict[date, float]
    """For each day of the bill, this has the hours that had passed when the bill was delivered."""
    tag_keys: list[str] = []
    """These tags were looked for. `has_resources` says whether resources were."""
    has_resources: bool = False
    remarks: list[Remark] = []


@dataclass(frozen=True)
class DayTotal:
    day: date
    currency: str
    records: int
    billed_cost: Decimal
    digest: int
    """This stands for the rows, whichever files they came in, so that a new delivery prices only the changed days."""


@dataclass(frozen=True)
class BillMonth:
    partition: Partition
    stored: Stored

    @cached_property
    def notes(self) -> BillNotes:
        return msgspec.json.decode(self.stored.notes[DATASET], type=BillNotes)

    @property
    def totals(self) -> list[DayTotal]:
        return _totals(self.partition, self.stored.digest)

    def totals_on(self, day: date) -> list[DayTotal]:
        return [total for total in self.totals if total.day == day]


@lru_cache(maxsize=256)
def _totals(partition: Partition, digest: str) -> list[DayTotal]:
    columns = ", ".join(name for name in SCHEMAS[DATASET].names if name not in ("file", "starts_at"))
    with unchanged({partition: digest}), open_engine(is_large=False) as engine:
        partition.check()
        rows = engine.rows(
            "select day, currency, sum(records) as records, sum(billed_cost) as billed_cost, "
            f"sum(hash({columns})) as digest from ({counted_rows(partition)}) group by all order by all"
        )
    return [DayTotal(**row) for row in rows]


def counted_rows(partition: Partition) -> str:
    """Returns a query that leaves out the rows which are set aside because they may count twice."""
    return f"select * from ({partition.query()}) where is_aside is null"


def bill_partition(data: DataFolder, bill: str, day: date) -> Partition:
    """Returns the partition of the day's month."""
    return data.partition(DATASET, bill, day.replace(day=1))


def bill_month(data: DataFolder, bill: str, day: date) -> BillMonth | None:
    partition = bill_partition(data, bill, day)
    stored = partition.stored()
    return BillMonth(partition, stored) if stored else None
