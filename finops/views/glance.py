"""What the first page says beside the cost: budgets, what is worth doing, and for admins the whole estate."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from finops.common.days import month_of
from finops.views.answer import Answer
from finops.views.declared.budgets import MonthBudget, YearBudget
from finops.views.declared.capacity import Waste
from finops.views.page import Page
from finops.views.reader import Visit
from finops.views.selection import Selection
from finops.views.view import Row, View

_MOST_SHOWN = 3


class Estate(Row):
    """This is the row of estate_summary."""

    idle_cost: Decimal
    unused_cost: Decimal
    unallocated_cost: Decimal
    unowned_cost: Decimal
    recovery_balance: Decimal | None
    is_measured: bool


@dataclass(frozen=True)
class Glance:
    visit: Visit
    selection: Selection

    @cached_property
    def month(self) -> Selection:
        """Budgets and advice are monthly, and those of the period's latest month are the ones to act on."""
        period = self.selection.period
        latest = max((day for day in period.days if day not in period.missing), default=period.last)
        return Selection(period.whole_months.part("month", month_of(latest)), self.selection.filters)

    def _page(self, view: View, size: int) -> Page | None:
        answer = Answer(self.visit, self.month, view)
        return answer.page(size, in_cents=True) if answer.applies and not self.selection.search else None

    @cached_property
    def outlook(self) -> tuple[MonthBudget, YearBudget] | None:
        """Returns the month and the year of the one team or department that the page is about."""
        page = self._page(MonthBudget.view, 1)
        rows = page.reader.rows("from leading_budget") if page else []
        return (MonthBudget(rows[0]), YearBudget(rows[0])) if rows else None

    @cached_property
    def budgets(self) -> list[MonthBudget]:
        """Returns the other monthly budgets, with the most used first."""
        page, own = self._page(MonthBudget.view, 1000), self.outlook[0].team if self.outlook else None
        return [row for row in page.rows if row.team != own] if page else []

    @property
    def at_risk(self) -> list[MonthBudget]:
        return [row for row in self.budgets if row.month_status != "within"]

    @cached_property
    def advice(self) -> list[Waste]:
        page = self._page(Waste.view, _MOST_SHOWN)
        return page.rows if page else []

    @cached_property
    def estate(self) -> Estate | None:
        if not self.visit.reader.sees_all or self.selection.filters or self.selection.search:
            return None
        return Estate(self.selection.reader(self.visit).rows("from estate_summary")[0])
