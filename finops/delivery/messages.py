"""Declares what a message is, and writes the alerts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from finops.common.errors import FinopsError
from finops.common.figures import figure
from finops.views.declared.budgets import Anomaly
from finops.views.report import Report
from finops.views.statements.budgets import Budget
from finops.views.statements.rows import typed
from finops.views.wording import name_title, plain_text, subject_title, team_title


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
    for budget in typed(Budget, report.read("budget_alert")):
        level = "is over budget" if budget.status == "over" else f"has passed {budget.threshold} %"
        key = ("year budget", budget.period) if budget.is_yearly else ("budget", f"{budget.month:%Y-%m}")
        who = budget.owner + ", with the teams below it," * budget.is_department
        title = f"Budget: {who} {level} for {budget.period}"
        yield Message((*key, budget.team, level), title, budget.standing(currency, report.places))
    for one in map(Anomaly, report.read("anomaly_alert")):
        yield Message(
            ("anomaly", str(one.day), one.scope, one.name),
            f"Unusual cost: {one.scope} {subject_title(one.name)} on {one.day}",
            f"{report.money(one.cost)} {currency}, where {report.money(one.expected_cost)} is usual: "
            f"{plain_text(one.causes)}.",
        )
    for row in report.read("idle_alert"):
        if row["gpu_hours"] >= least_idle_gpu_hours:
            yield Message(
                ("idle", f"{row['until']:%G-W%V}", row["team"]),
                f"Idle GPUs: {team_title(row['team'])} held {figure(row['gpu_hours'], 0)} idle GPU-hours",
                f"From {row['since']} to {row['until']}, that is capacity worth {report.money(row['cost'])} "
                f"{currency}. The longest episode was in {name_title(row['worst'])}.",
            )
