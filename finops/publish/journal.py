"""Writes a closed month as balanced double entry."""

import csv
from pathlib import Path

from finops.common.days import month_name, month_of
from finops.common.figures import printable
from finops.common.safe_text import spreadsheet_text
from finops.config.rules import team_key
from finops.config.settings import Settings
from finops.config.steps import value_on
from finops.schema.charges import DEBIT_ACCOUNTS, PARTS
from finops.views.accounting import JournalLine, typed_rows
from finops.views.report import Report
from finops.views.wording import team_title

_COLUMNS = ("entry", "date", "line", "account", "cost_centre", "debit", "credit", "currency", "team", "description")


def write_journal(report: Report, settings: Settings, path: Path) -> None:
    journal, directory = settings.journal, settings.teams.directory_on(report.last)
    accounts, centres = dict(journal.accounts), {}
    for name, bearer in journal.borne_by:
        team = f"__{name}__"
        entry = directory.get(team_key(bearer or team))
        centres[team] = (entry and value_on(entry.cost_centre, report.last)) or bearer
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        for one in typed_rows(report, "journal_line", JournalLine):
            team = one.team or ""
            names = accounts[one.account], one.cost_centre or centres.get(team) or journal.cost_centre, team
            account, centre, team = (spreadsheet_text(printable(name)) for name in names)
            about = settings.currency, team, f"{_description(one)}, {month_name(report.month)}"
            entry_line = f"finops-{report.month}", report.last, one.line
            writer.writerow([*entry_line, account, centre, one.debit, one.credit, *about])


def _description(line: JournalLine) -> str:
    if line.team:
        return f"{DEBIT_ACCOUNTS[line.account].label} ({team_title(line.team)})"
    earlier = f" for {month_name(month_of(line.for_month))}" if line.for_month else ""
    return f"{PARTS[line.account].label} recovered{earlier}"
