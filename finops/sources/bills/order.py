"""Declares what a reader of bills is asked for, and what it hands back."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import TypeVar

import msgspec

from finops.common.days import DAY, HOUR, midnight
from finops.config.bills import Bill
from finops.config.workspace import Workspace
from finops.engine.database import Engine, Rows
from finops.store.bill_months import BillMonth, BillNotes
from finops.store.data_folder import DataFolder

T = TypeVar("T")

DELIVERY_NOTE = "delivery"
WRITTEN_TOGETHER = timedelta(minutes=15)
"""Files whose times are this close were exported or copied in one go, so their times do not order them."""


@dataclass(frozen=True)
class Order:
    """An order asks a reader to import one bill. Each month is given as its first day."""

    workspace: Workspace
    data: DataFolder
    engine: Engine
    """All small pieces of work share its instance, so that each macro is created once."""
    bill: Bill
    tag_keys: list[str]
    has_resources: bool
    reading: str
    """This digest changes with whatever would give other rows for the same file."""
    wants: Callable[[date], bool]
    run_months: set[date]
    replaced: set[date]
    """In these months nothing that is stored is kept."""
    held: dict[date, BillMonth]
    """These are the wanted months that are stored and undamaged."""

    def delivery(self, month: date, kind: type[T]) -> T | None:
        """Returns what the reader stored with the month, unless that is to be replaced or had another format."""
        if month in self.replaced or month not in self.held:
            return None
        try:
            return msgspec.json.decode(self.held[month].stored.notes.get(DELIVERY_NOTE, ""), type=kind)
        except msgspec.DecodeError:
            return None


@dataclass(frozen=True)
class Update:
    """An update is a month as it is to be stored. Without notes, the month is to be removed."""

    month: date
    notes: BillNotes | None = None
    delivery: msgspec.Struct | None = None
    """The reader needs to know this at the next import."""
    rows: Path | None = None
    """This file holds the month's rows of `bill_row`."""
    kept_accounts: Rows = field(default_factory=list)
    """These rows fill the table kept_bill_account."""


def hours_passed(days: Iterable[date], delivered: datetime) -> dict[date, float]:
    """Returns the hours of each day that had passed at the delivery. A day that had not begun is left out."""
    hours = {day: round(min((delivered - midnight(day)) / HOUR, 24.0), 2) for day in sorted(days)}
    return {day: passed for day, passed in hours.items() if passed > 0}


def plausible_time(delivered: datetime, used_days: Collection[date]) -> datetime:
    """Returns the file's time, or the end of its last day if the time is long before that, as archives reset it."""
    if used_days and delivered < midnight(max(used_days)) - DAY:
        return midnight(max(used_days)) + DAY
    return delivered
