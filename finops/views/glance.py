"""What the first page says beside the cost: budgets, what is worth doing, and for admins the whole estate."""

from dataclasses import dataclass
from functools import cached_property

from finops.common.days import month_of
from finops.engine.database import Rows
from finops.views.answer import Answer
from finops.views.declared.budgets import MonthBudget, YearBudget
from finops.views.declared.capacity import Waste
from finops.views.reader import Visit
from finops.views.selection import Selection
from finops.views.statements.estate import Tiles
from finops.views.statements.rows import typed
from finops.views.view import View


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

    def _rows(self, view: View, query: str) -> Rows:
        """There are none if the view cannot follow the filters."""
        answer = Answer(self.visit, self.month, view)
        return answer.reader.rows(query) if answer.applies and not self.selection.search else []

    @cached_property
    def _outlooks(self) -> Rows:
        return self._rows(MonthBudget.view, "from month_outlook order by budget_used desc nulls last, team")

    @property
    def outlook(self) -> tuple[MonthBudget, YearBudget] | None:
        """Returns the month and the year of the one team or department that the page is about."""
        return next(((MonthBudget(row), YearBudget(row)) for row in self._outlooks if row["is_leading"]), None)

    @cached_property
    def budgets(self) -> list[MonthBudget]:
        """Returns the other monthly budgets, with the most used first."""
        return [MonthBudget(row) for row in self._outlooks if row["budget"] is not None and not row["is_leading"]]

    @property
    def at_risk(self) -> list[MonthBudget]:
        return [row for row in self.budgets if row.month_status != "within"]

    @cached_property
    def advice(self) -> list[Waste]:
        return list(map(Waste, self._rows(Waste.view, "from advice order by cost desc, rank, team, workload limit 3")))

    @cached_property
    def estate(self) -> Tiles | None:
        if not self.visit.reader.sees_all or self.selection.filters or self.selection.search:
            return None
        return typed(Tiles, self.selection.reader(self.visit).rows("from estate_summary"))[0]
