"""The journal, the tie-out and a restatement's preview, as the relations of sql/5_views/accounting have them."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import TypeVar

import msgspec

from finops.views.report import Report

Row = TypeVar("Row")


@dataclass(frozen=True)
class JournalLine:
    line: int
    account: str
    cost_centre: str | None
    team: str | None
    for_month: date | None
    debit: Decimal
    credit: Decimal


@dataclass(frozen=True)
class PartTotal:
    part: str
    modelled: Decimal
    true_up: Decimal
    adjustment: Decimal
    correction: Decimal
    total: Decimal


@dataclass(frozen=True)
class MonthBalance:
    to_recover: Decimal
    charged: Decimal
    difference: Decimal


@dataclass(frozen=True)
class PostingAcross:
    month: date
    for_month: date
    part: str
    kind: str
    amount: Decimal


@dataclass(frozen=True)
class TieOut:
    part: str
    origin: str | None
    modelled: Decimal
    adjusted: Decimal
    actual: Decimal | None
    difference: Decimal | None


@dataclass(frozen=True)
class DraftedTrueUp:
    day: date
    part: str
    origin: str
    amount: Decimal
    follows_charges: bool


@dataclass(frozen=True)
class RestatedTeam:
    team: str
    charged: Decimal
    correction: Decimal
    restated: Decimal
    all_corrections: Decimal
    moved: list[str]


def typed_rows(report: Report, relation: str, kind: type[Row]) -> list[Row]:
    """The amounts are whole cents already, and get the places of the currency."""
    rows = (
        {name: value.quantize(report.unit) if isinstance(value, Decimal) else value for name, value in row.items()}
        for row in report.read(relation)
    )
    return [msgspec.convert(row, kind) for row in rows]
