"""Groups and sums rows."""

from collections import defaultdict
from decimal import Decimal
from typing import Any

from finops.engine.database import Rows


def grouped(rows: Rows, *columns: str) -> dict[tuple[Any, ...], Rows]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


def amount_of(rows: Rows, **wanted: object) -> Decimal:
    return sum((row["amount"] for row in rows if all(row[key] == wanted[key] for key in wanted)), Decimal(0))
