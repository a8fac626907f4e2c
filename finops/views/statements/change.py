"""A total against that of an earlier month. Corrections are for other months, so both sides are without them."""

from dataclasses import dataclass
from decimal import Decimal

from finops.common.days import month_name
from finops.common.figures import signed
from finops.engine.database import Rows
from finops.views.report import Report

PARTS = ("volume", "price", "rules")


@dataclass(frozen=True)
class Change:
    earlier: Decimal
    parts: dict[str, Decimal]
    """In cents that lead from `earlier` to the printed total less `corrections`."""
    items: Rows
    corrections: Decimal
    earlier_corrections: Decimal
    """As they were booked, also where `earlier` is scaled."""

    @property
    def amount(self) -> Decimal:
        return sum(self.parts.values(), Decimal(0))

    @property
    def share(self) -> Decimal | None:
        return self.amount / self.earlier if self.earlier > 0 else None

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
