"""A total against that of an earlier month, as subject_total and department_summary have it."""

from decimal import Decimal
from typing import NamedTuple

from finops.common.days import month_name
from finops.common.figures import signed
from finops.views.report import Report
from finops.views.statements.rows import ZERO

PARTS = ("volume", "price", "rules")


class Change(NamedTuple):
    earlier: Decimal = ZERO
    change: Decimal = ZERO
    corrections: Decimal = ZERO
    earlier_corrections: Decimal = ZERO
    compared: Decimal = ZERO
    change_percent: Decimal | None = None

    @property
    def has_corrections(self) -> bool:
        return bool(self.corrections or self.earlier_corrections)

    def left_out(self, report: Report) -> str:
        """A sentence, or nothing if neither month has corrections."""
        booked = {report.month: self.corrections, str(report.against): self.earlier_corrections}
        named = [
            f"{signed(cost, report.places)} booked in {month_name(month)}" for month, cost in booked.items() if cost
        ]
        return f"The change leaves out corrections to closed months: {' and '.join(named)}." if named else ""
