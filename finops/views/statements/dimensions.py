"""A subject's full cost by each dimension. A page lists the largest values, and a workbook all."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any

from finops.common.figures import whole_cents
from finops.engine.database import Rows
from finops.views.posting import grouped
from finops.views.report import Report, Subject

ESTATE: Subject = "estate", ""
MOST_VALUES = 8

_LARGEST = """
    select scope, subject, dimension, value, place, cost, 0 as summed
    from subject_value where place is null or place <= $1
    union all
    select scope, subject, dimension, null, $1 + 1, sum(cost), count(*) from subject_value where place > $1 group by all
    order by dimension, place nulls last, value desc
"""
_SMALLER = """
    select value, cost from subject_value where scope = ? and subject = ? and dimension = ? and place > ? order by place
"""


class Dimensions:
    def __init__(self, report: Report) -> None:
        self._report = report

    @cached_property
    def _largest(self) -> dict[Subject, Rows]:
        self._report.engine.build("subject_value")
        found = defaultdict(list)
        for row in self._report.engine.rows(_LARGEST, MOST_VALUES):
            found[row["scope"], row["subject"]].append(row)
        return found

    def largest(self, subject: Subject, total: Decimal) -> dict[str, Rows]:
        """By dimension, with an `amount` in cents that add up to `total`. A row with `summed` stands for that many."""
        found = {}
        for (dimension,), rows in grouped(self._largest.get(subject, []), "dimension").items():
            amounts = whole_cents([row["cost"] for row in rows], total, self._report.unit)
            rounded = [row | {"amount": amount} for row, amount in zip(rows, amounts, strict=True)]
            found[dimension] = [row for row in rounded if row["amount"] or row["value"] != "__none__"]
        return {dimension: rows for dimension, rows in found.items() if rows}

    def every_value(self, subject: Subject, total: Decimal) -> Iterator[list[Any]]:
        """Dimension, value and amount, in the same cents as the page."""
        for dimension, rows in self.largest(subject, total).items():
            for row in rows:
                if not row["summed"]:
                    yield [dimension, row["value"], row["amount"]]
                    continue
                smaller = self._report.engine.execute(_SMALLER, *subject, dimension, MOST_VALUES).fetchall()
                amounts = whole_cents([cost for _, cost in smaller], row["amount"], self._report.unit)
                yield from ([dimension, value, amount] for (value, _), amount in zip(smaller, amounts, strict=True))
