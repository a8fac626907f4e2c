"""A bill's stored months. Each is one file, so that a new delivery replaces the old in one step."""

from dataclasses import dataclass
from datetime import date

import msgspec

from finops.store.data_folder import DataFolder
from finops.store.inputs import Partition, Stored

DATASET = "bill"


class Remark(msgspec.Struct, frozen=True):
    """It becomes a finding about the bill."""

    code: str
    message: str


class BillNotes(msgspec.Struct):
    """Stored with the rows, as the note `bill`."""

    hours: dict[date, float]
    """The days that the bill has, with the hours of each that had passed when it was delivered."""
    tag_keys: list[str] = []
    """The tags that were looked for, and in `has_resources` whether resources were."""
    has_resources: bool = False
    remarks: list[Remark] = []

    @property
    def as_notes(self) -> dict[str, object]:
        return {DATASET: msgspec.json.encode(self).decode()}


@dataclass(frozen=True)
class BillMonth:
    partition: Partition
    stored: Stored

    @property
    def notes(self) -> BillNotes:
        return msgspec.json.decode(self.stored.notes[DATASET], type=BillNotes)


def bill_partition(data: DataFolder, bill: str, day: date) -> Partition:
    """Of the day's month."""
    return data.partition(DATASET, bill, day.replace(day=1))


def bill_month(data: DataFolder, bill: str, day: date) -> BillMonth | None:
    partition = bill_partition(data, bill, day)
    stored = partition.stored()
    return BillMonth(partition, stored) if stored else None
