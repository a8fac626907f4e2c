"""Declares what a message is, and writes the alerts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from finops.common.days import DAY
from finops.common.errors import FinopsError
from finops.common.figures import figure, printable
from finops.views.report import Report
from finops.views.statements.budgets import budgets_of
from finops.views.wording import team_title

ALERT_DAYS = 7


class DeliveryError(FinopsError):
    def __init__(self, message: str, *, is_channel_down: bool = False) -> None:
        super().__init__(message)
        self.is_channel_down = is_channel_down


@dataclass(frozen=True)
class Message:
    key: tuple[str, ...]
    """A message is sent once per key."""
    title: str
    text: str = ""
    recipient: str | None = None
    """A message without a recipient goes to the webhook."""
    attachments: list[Path] = field(default_factory=list)


def alerts(report: Report, currency: str, least_idle_gpu_hours: float) -> Iterator[Message]:
    """The alerts cover only the last week that was run, so that a backfill does not flood the channel."""
    rows = report.engine.rows
    last = report.engine.value("select max(day) from node_price")
    since = last - (ALERT_DAYS - 1) * DAY
    yield from _budget_alerts(report, currency, since.replace(day=1))
    for row in rows("from anomalies where day >= ? order by all", since):
        yield Message(
            ("anomaly", str(row["day"]), row["scope"], row["name"]),
            f"Unusual cost: {row['scope']} {team_title(row['name'])} on {row['day']}",
            f"{figure(row['cost'])} {currency}, where {figure(row['expected_cost'])} is usual: "
            f"{printable(row['causes'])}.",
        )
    # An episode that began earlier counts for its part within the week.
    idle = """
        with parts as (
            select *, epoch(ended_at - greatest(started_at, $1)) / 60 / minutes as part
            from idle_episodes where ended_at > $1 and model is null
        )
        select team, sum(gpu_hours * part) as hours, sum(cost * part) as idle_cost,
            arg_max(namespace || '/' || workload, (gpu_hours * part, workload)) as worst
        from parts group by team having hours >= $2 order by team
    """
    for row in rows(idle, since, least_idle_gpu_hours):
        yield Message(
            ("idle", f"{last:%G-W%V}", row["team"]),
            f"Idle GPUs: {team_title(row['team'])} held {figure(row['hours'], 0)} idle GPU-hours",
            f"From {since} to {last}, that is capacity worth {figure(row['idle_cost'])} {currency}. "
            f"The longest episode was in {printable(row['worst'])}.",
        )


def _budget_alerts(report: Report, currency: str, since: date) -> Iterator[Message]:
    """The column threshold is the higher of two, and each has alerts of its own. Only a year's last month counts."""
    query = """
        select *, budget_threshold(cost, budget) as month_threshold,
            if(month = max(month) over (partition by year_start), budget_threshold(year_cost, year_budget), 0)
                as year_threshold
        from budget_status where month >= ? order by month, team
    """
    for row in report.engine.rows(query, since):
        for budget in budgets_of(report, row):
            if threshold := row["year_threshold" if budget.is_yearly else "month_threshold"]:
                level = "is over budget" if budget.status == "over" else f"has passed {threshold} %"
                key = ("year budget", budget.period) if budget.is_yearly else ("budget", f"{row['month']:%Y-%m}")
                who = team_title(budget.team) + (", with the teams below it," if budget.is_department else "")
                title = f"Budget: {who} {level} for {budget.period}"
                yield Message((*key, budget.team, level), title, budget.standing(currency, report.places))
