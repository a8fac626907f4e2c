"""A row of budget_status as its budgets: the month's, the fiscal year's, both or neither."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from finops.common.days import fiscal_year, month_name, month_of
from finops.common.figures import cents, figure
from finops.views.report import Report
from finops.views.wording import BUDGET_STATUSES


@dataclass(frozen=True)
class Budget:
    team: str
    is_department: bool
    is_yearly: bool
    period: str
    amount: Decimal
    cost: Decimal
    used: float | None
    status: str
    forecast: Decimal | None
    """None once no cost is to come."""
    gap: str = ""
    """Says so if the cost covers only some of the year's days so far."""

    @property
    def verdict(self) -> str:
        return BUDGET_STATUSES[self.status].removeprefix("▲ ")

    def standing(self, currency: str, places: int) -> str:
        heading = "" if self.forecast is None else f", heading for {figure(self.forecast, 0)}"
        return f"{figure(self.cost, places)} of {figure(self.amount, places)} {currency}{heading}. {self.gap}".strip()


def budgets_of(report: Report, row: dict[str, Any] | None, total: Decimal | None = None) -> list[Budget]:
    """`total` is the month's cost under the team's present name, in the cents that are printed beside it."""
    if row is None:
        return []
    total = cents(row["cost"], report.unit) if total is None else total + cents(row["renamed_cost"], report.unit)

    def budget(prefix: str, period: str, cost: Decimal, status: str, gap: str = "") -> Budget:
        amount, used, forecast = (row[prefix + column] for column in ("budget", "budget_used", "forecast"))
        ahead = None if forecast == row[f"{prefix}cost"] else forecast
        return Budget(row["team"], row["is_department"], bool(prefix), period, amount, cost, used, status, ahead, gap)

    found = []
    if row["budget"] is not None:
        found.append(budget("", month_name(month_of(row["month"])), total, row["month_status"]))
    if row["year_budget"] is not None:
        period = f"FY{fiscal_year(row['year_start'], row['year_start'].month)[1].year}"
        cost = cents(row["year_cost"] - row["cost"], report.unit) + total
        found.append(budget("year_", period, cost, row["year_status"], _gap(report, row, period)))
    return found


def _gap(report: Report, row: dict[str, Any], period: str) -> str:
    so_far, run = (report.last_day_run(row["month"]) - row["year_start"]).days + 1, row["year_days_run"]
    if run >= so_far:
        return ""
    return f"The cost covers only {run} of the {so_far} days of {period} so far, so it and its forecast may be too low."
