"""Writes the mails that carry a month's statements."""

import logging
from collections.abc import Iterator

from finops.common.days import days_between, month_name
from finops.common.errors import listing
from finops.common.figures import printable, signed
from finops.config.teams import Teams
from finops.config.workspace import Workspace
from finops.delivery.messages import Message
from finops.showback.pages import cover_with_last_month, status_of
from finops.store.closed import ClosedMonth
from finops.store.conform import all_months
from finops.store.data_folder import DataFolder
from finops.store.migrations.older_exports import find_team_folder
from finops.views.report import Report
from finops.views.statements.department import Department, departments_of
from finops.views.statements.statement import Statement
from finops.views.wording import team_title

_log = logging.getLogger(__name__)


def statement_mails(workspace: Workspace, report: Report, month: str) -> Iterator[Message]:
    """Each recipient gets a mail, so that a bad address holds up no other. A month goes once in part, once whole."""
    state = report.periods[report.require(month)]["status"]
    if state == "closed":
        _take_frozen_tree(report, ClosedMonth.read(DataFolder(workspace).closed_dir / month))
    statements, status = cover_with_last_month(report, month), status_of(report, month)
    stage = (state, "whole" if report.is_complete(month) else "part")
    teams, departments = workspace.settings.teams, departments_of(statements)
    for team, entry in teams.directory_on(report.last).items():
        found: list[tuple[str, str, Statement | Department]] = []
        if entry.recipients and team in report.team_totals:
            found.append(("statement", "showback", statements.of("team", team)))
        if entry.recipients and team in departments:
            found.append(("department", "department", departments[team]))
        for kind, stem, statement in found:
            folder = find_team_folder(workspace.exports_dir / month, team)
            title = f"{_name(statement)}: GPU cluster cost for {month_name(month)} ({status})"
            text = _mail_text(statement, workspace.settings.currency, status)
            for recipient in dict.fromkeys(entry.recipients):
                files = [folder / f"{stem}.html", folder / f"{stem}.xlsx"]
                yield Message((kind, month, *stage, team, recipient.lower()), title, text, recipient, files)
    if state == "closed":
        _warn_of_later_departments(teams, report)


def _take_frozen_tree(report: Report, closed: ClosedMonth) -> None:
    """The warehouse may have a later tree for the month, and a mail must say what its attachments do."""
    frozen, others = all_months([closed.tables], "team_tree"), f"strftime(day, '%Y-%m') <> '{closed.month}'"
    report.engine.provide_table("frozen_tree", f"from team_tree where {others} union all from {frozen}")
    report.engine.provide_view("team_tree", "from frozen_tree")


def _warn_of_later_departments(teams: Teams, report: Report) -> None:
    parents = {parent for day in days_between(report.first, report.last) for parent in teams.parents_on(day).values()}
    mailed = {team for team, entry in teams.directory_on(report.last).items() if entry.recipients}
    if later := sorted(parents & mailed - set(report.departments)):
        _log.warning(
            "%s was closed without a department's statement for %s, and its exports never change, so none is sent. "
            "`finops report --by ancestor --month %s` has the month's cost by department.",
            report.month,
            printable(listing(later)),
            report.month,
        )


def _name(statement: Statement | Department) -> str:
    return team_title(statement.name) + (" (department)" if isinstance(statement, Department) else "")


def _mail_text(statement: Statement | Department, currency: str, status: str) -> str:
    report = statement.month.report
    lines = [f"{_name(statement)}, {month_name(report.month)} ({status}): {report.money(statement.total)} {currency}."]
    if statement.change:
        basis = ", pro rata" if report.scale != 1 else ""
        change = f"That is {signed(statement.change.change, report.places)} {currency} on the month before{basis}."
        lines.append(f"{change} {statement.change.left_out(report)}".strip())
    for budget in statement.budgets:
        lines.append(f"{budget.period} is {budget.verdict}: {budget.standing(currency, report.places)}")
    if isinstance(statement, Department):
        lines.append(
            "Each team counts for the days on which it was in the department, and is charged on its own statement."
        )
    else:
        lines += _team_lines(statement, currency)
    return "\n".join([*lines, ""])


def _team_lines(statement: Statement, currency: str) -> Iterator[str]:
    report = statement.month.report
    if statement.is_department:
        yield "This is the department's own cost only. Another mail has its total with the teams below it."
    if reasons := statement.reasons:
        named = [f"{row.text} ({signed(row.amount, report.places)})" for row in reasons]
        yield f"The corrections are for: {'; '.join(named[:3])}{'; and more' * bool(named[3:])}."
    if statement.use:
        unused_cost = report.money(statement.use.unused_cost)
        yield f"Your {statement.say('$pods')} held and did not use {unused_cost} {currency} of capacity."
    if unused := statement.unused_in_tokens:
        amount = f"{'at least ' if unused.is_lower_bound else ''}{report.money(unused.amount)} {currency}"
        part = "an unknown part" if unused.amount is None else amount
        yield f"Of what you paid for self-hosted models, {part} is serving capacity that was held and not busy."
    for row in statement.advice[:1]:
        yield f"Start with {row.title}. {row.advice}"
