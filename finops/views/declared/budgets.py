"""The views of budgets and of unusual days."""

from datetime import date
from decimal import Decimal
from typing import Any

from finops.views import wording
from finops.views.declared.columns import coded
from finops.views.keys import OF_TEAMS
from finops.views.view import Row, View, column, minor


def _budgeted() -> Any:
    return column("Team", worded=lambda row, _: wording.team_title(row.team) + " and below" * row.is_department)


class MonthBudget(Row):
    """For whole months. A department counts the teams below it, so the rows overlap."""

    view = View(
        "budgets",
        "Monthly budgets",
        "month_budget",
        "month desc, budget_used desc nulls last",
        OF_TEAMS,
        ["/budgets"],
        is_monthly=True,
    )
    team: str = _budgeted()
    is_department: bool = column(kind="flag")
    month: date = minor("Month", "month")
    budget: Decimal = minor("Budget", "money")
    cost: Decimal = column("So far", "money")
    budget_used: float | None = minor("Used", "share")
    forecast: Decimal | None = minor("Forecast", "money")
    month_status: str = coded("month_status", wording.BUDGET_STATUSES, title="Status")


class YearBudget(Row):
    """As of the period's last month. If days of the fiscal year were not run, cost and forecast may be too low."""

    view = View(
        "year_budgets",
        "Yearly budgets",
        "year_budget",
        "year_budget_used desc nulls last",
        OF_TEAMS,
        ["/budgets"],
        is_monthly=True,
    )
    team: str = _budgeted()
    is_department: bool = column(kind="flag")
    month: date = column(kind="month")
    year_start: date = minor("From", "day")
    year_days_run: int = minor("Days run", "count")
    year_budget: Decimal = minor("Budget", "money")
    year_cost: Decimal = column("So far", "money")
    year_budget_used: float | None = minor("Used", "share")
    year_forecast: Decimal | None = minor("Forecast", "money")
    year_status: str = coded("year_status", wording.BUDGET_STATUSES, title="Status")


class Anomaly(Row):
    """Days that cost far more than recent days of the same kind."""

    view = View("anomalies", "Unusual days", "anomalies", "day desc", OF_TEAMS, ["/budgets"])
    name: str = column("Of", worded=lambda row, _: wording.subject_title(row.name))
    scope: str = column()
    day: date = column("Day", "day")
    causes: str | None = minor("What rose most", worded=lambda row, _: wording.plain_text(row.causes))
    expected_cost: Decimal = minor("Usual", "money")
    cost: Decimal = column("Cost", "money")
