"""Writes the mails that carry a month's statements."""

import logging
from collections.abc import Iterator

from finops.common.days import days_between, month_name
from finops.common.errors import listing
from finops.common.figures import printable
from finops.config.teams import Teams
from finops.config.workspace import Workspace
from finops.delivery.messages import Message
from finops.render.templating import templates_beside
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
    template = templates_beside(__file__).get_template("statement.txt")
    for team, entry in teams.directory_on(report.last).items():
        found: list[tuple[str, str, Statement | Department]] = []
        if entry.recipients and team in report.team_totals:
            found.append(("statement", "showback", statements.of("team", team)))
        if entry.recipients and team in departments:
            found.append(("department", "department", departments[team]))
        for kind, stem, statement in found:
            folder = find_team_folder(workspace.exports_dir / month, team)
            name = team_title(team) + " (department)" * (kind == "department")
            title = f"{name}: GPU cluster cost for {month_name(month)} ({status})"
            text = template.render(statement=statement, name=name, currency=workspace.settings.currency, status=status)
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
