"""A row of the relation `budget`, in the words that every output has for it."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

from finops.common.figures import figure
from finops.views.wording import BUDGET_STATUSES, team_title


class Budget(NamedTuple):
    month: date
    team: str
    is_department: bool
    is_yearly: bool
    period: str
    amount: Decimal
    cost: Decimal
    renamed_cost: Decimal
    percent_used: float | None
    threshold: int
    status: str
    forecast: Decimal | None
    days_run: int | None
    days_so_far: int | None

    @property
    def owner(self) -> str:
        return team_title(self.team)

    @property
    def is_alarming(self) -> bool:
        return self.status != "within"

    @property
    def marked_verdict(self) -> str:
        return BUDGET_STATUSES[self.status]

    @property
    def verdict(self) -> str:
        return self.marked_verdict.removeprefix("▲ ")

    @property
    def gap(self) -> str:
        """Says so if the cost covers only some of the year's days so far."""
        if (self.days_run or 0) >= (self.days_so_far or 0):
            return ""
        days = f"{self.days_run} of the {self.days_so_far} days of {self.period}"
        return f"The cost covers only {days} so far, so it and its forecast may be too low."

    def standing(self, currency: str, places: int) -> str:
        heading = "" if self.forecast is None else f", heading for {figure(self.forecast, 0)}"
        return f"{figure(self.cost, places)} of {figure(self.amount, places)} {currency}{heading}. {self.gap}".strip()
