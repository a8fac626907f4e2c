"""What a month credits, in whole cents. The journal, the tie-out, the close's review and the overview all show these.

The month's total is rounded once, and handed down to parts, sites and kinds. Adding whole cents to one of them changes
no remainder, so a true-up moves its own line by exactly its amount, and no other.
"""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from finops.common.figures import cents, whole_cents
from finops.engine.database import Rows
from finops.schema.charges import PARTS

_LEVELS = ("for_month", "part", "origin", "kind")


def grouped(rows: Rows, *columns: str) -> dict[tuple[Any, ...], Rows]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


def amount_of(rows: Rows, **wanted: object) -> Decimal:
    return sum((row["amount"] for row in rows if all(row[key] == wanted[key] for key in wanted)), Decimal(0))


def posted(rows: Rows, unit: Decimal) -> Rows:
    """Adds `amount` to the rows of booked_part."""
    rows = sorted(
        rows, key=lambda row: (row["for_month"], list(PARTS).index(row["part"]), row["origin"] or "", row["kind"])
    )
    found = []
    for (month,), booked in grouped(rows, "month").items():
        left, months = cents(booked[0]["month_total"], unit), grouped(booked, "for_month")
        own = months.pop((month,), None)
        if own is None:
            found += _handed_down(booked, left, _LEVELS, unit)
            continue
        # What is for an earlier month is rounded alone, or that month's tie-out would move with each day of this one.
        for earlier in months.values():
            amount = cents(_cost(earlier), unit)
            found += _handed_down(earlier, amount, _LEVELS, unit)
            left -= amount
        found += _handed_down(own, left, _LEVELS, unit)
    return found


def _cost(rows: Rows) -> Decimal:
    return sum((row["cost"] for row in rows), Decimal(0))


def _handed_down(rows: Rows, total: Decimal, levels: Sequence[str], unit: Decimal) -> Rows:
    if not levels:
        return [rows[0] | {"amount": total}]
    groups = list(grouped(rows, levels[0]).values())
    shares = zip(groups, whole_cents([_cost(group) for group in groups], total, unit), strict=True)
    return [row for group, share in shares for row in _handed_down(group, share, levels[1:], unit)]
