"""What there is to send."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from finops.common.days import DAY, month_name
from finops.common.errors import FinopsError
from finops.common.figures import figure, printable, signed
from finops.common.safe_text import find_team_folder
from finops.config.workspace import Workspace
from finops.showback.pages import cover_with_last_month, status_of
from finops.showback.report import Report
from finops.showback.statement import Statement
from finops.showback.wording import team_title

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
    """None for the webhook."""
    attachments: list[Path] = field(default_factory=list)


def statement_mails(workspace: Workspace, report: Report, month: str) -> Iterator[Message]:
    """One mail per recipient, so that one bad address holds up no other. A month goes out once in part, once whole."""
    statements, status = cover_with_last_month(report, month), status_of(report, month)
    stage = (report.periods[month]["status"], "whole" if report.is_complete(month) else "part")
    for team, entry in workspace.settings.teams.directory_on(report.last).items():
        if team in report.team_totals:
            statement, folder = statements.of("team", team), find_team_folder(workspace.exports_dir / month, team)
            title = f"{team_title(team)}: GPU cluster cost for {month_name(month)} ({status})"
            text = _mail_text(statement, workspace.settings.currency, status)
            for recipient in dict.fromkeys(entry.recipients):
                files = [folder / "showback.html", folder / "showback.xlsx"]
                yield Message(("statement", month, *stage, team, recipient.lower()), title, text, recipient, files)


def _mail_text(statement: Statement, currency: str, status: str) -> str:
    report = statement.month.report
    total = report.money(statement.total)
    lines = [f"{team_title(statement.name)}, {month_name(report.month)} ({status}): {total} {currency}."]
    if statement.change:
        basis = ", pro rata" if report.scale != 1 else ""
        lines.append(f"That is {signed(statement.change.amount)} {currency} on the month before{basis}.")
    if statement.use:
        lines.append(f"Your pods held and did not use {figure(statement.use['unused_cost'])} {currency} of capacity.")
    for row in statement.advice[:1]:
        lines.append(f"Start with {printable(row['namespace'])}/{printable(row['workload'])}. {row['advice']}")
    return "\n".join([*lines, ""])


def alerts(report: Report, currency: str, least_idle_gpu_hours: float) -> Iterator[Message]:
    """From the last week that was run, so that a backfill does not flood the channel."""
    rows = report.engine.rows
    last = report.engine.value("select max(day) from node_price")
    since = last - (ALERT_DAYS - 1) * DAY
    for row in rows("from budget_status where month >= ? and threshold > 0 order by all", since.replace(day=1)):
        month = f"{row['month']:%Y-%m}"
        level = "is over budget" if row["status"] == "over" else f"has passed {row['threshold']} %"
        heading = f", heading for {figure(row['forecast'], 0)}" if row["forecast"] != row["cost"] else ""
        yield Message(
            ("budget", month, row["team"], level),
            f"Budget: {team_title(row['team'])} {level} for {month_name(month)}",
            f"{figure(row['cost'])} of {figure(row['budget'])} {currency}{heading}.",
        )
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
