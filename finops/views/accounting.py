"""The journal, the tie-out and a restatement's preview, as the relations of sql/5_views/accounting have them."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

from finops.views.report import Report
from finops.views.statements.rows import Row, typed


class JournalLine(NamedTuple):
    line: int
    account: str
    cost_centre: str | None
    team: str | None
    for_month: date | None
    debit: Decimal
    credit: Decimal


class PartTotal(NamedTuple):
    part: str
    modelled: Decimal
    true_up: Decimal
    adjustment: Decimal
    correction: Decimal
    total: Decimal


class MonthBalance(NamedTuple):
    to_recover: Decimal
    charged: Decimal
    difference: Decimal


class PostingAcross(NamedTuple):
    month: date
    for_month: date
    part: str
    kind: str
    amount: Decimal


class TieOut(NamedTuple):
    part: str
    origin: str | None
    modelled: Decimal
    adjusted: Decimal
    actual: Decimal | None
    difference: Decimal | None


class BillSteps(NamedTuple):
    bill: str
    billed_cost: Decimal
    unbooked_cost: Decimal
    prepaid_cost: Decimal
    excluded_tax: Decimal
    held_cost: Decimal
    waiting_cost: Decimal
    estimated_cost: Decimal
    bill_cost: Decimal


class DraftedTrueUp(NamedTuple):
    day: date
    part: str
    origin: str
    amount: Decimal
    follows_charges: bool


class RestatedTeam(NamedTuple):
    team: str
    charged: Decimal
    correction: Decimal
    restated: Decimal
    all_corrections: Decimal
    moved: list[str]


def typed_rows(report: Report, relation: str, kind: type[Row]) -> list[Row]:
    """The amounts are whole cents already, and get the places of the currency."""
    rows = [
        {name: value.quantize(report.unit) if isinstance(value, Decimal) else value for name, value in row.items()}
        for row in report.read(relation)
    ]
    return typed(kind, rows)
