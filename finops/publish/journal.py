"""Writes a closed month as balanced double entry."""

import csv
from pathlib import Path

from finops.common.days import month_name, month_of
from finops.common.figures import printable, whole_cents
from finops.common.safe_text import spreadsheet_text
from finops.config.rules import team_key
from finops.config.settings import Settings
from finops.config.steps import value_on
from finops.schema.charges import DEBIT_ACCOUNTS, PARTS
from finops.views.posting import amount_of, grouped
from finops.views.report import Report
from finops.views.wording import team_title

_COLUMNS = ("entry", "date", "line", "account", "cost_centre", "debit", "credit", "currency", "team", "description")


def write_journal(report: Report, settings: Settings, path: Path) -> None:
    """Each team's lines add up to its statement's total. A team that is owed money is credited."""
    journal, directory = settings.journal, settings.teams.directory_on(report.last)
    centres = {}
    for name, bearer in journal.borne_by:
        team = f"__{name}__"
        entry = directory.get(team_key(bearer or team))
        centres[team] = (entry and value_on(entry.cost_centre, report.last)) or bearer or journal.cost_centre
    accounts: dict[str, str] = dict(journal.accounts)
    debits, lines = grouped(report.read("journal_debit"), "team"), []
    for team, total in report.team_totals.items():
        rows = debits[team,]
        for row, amount in zip(rows, whole_cents([row["cost"] for row in rows], total, report.unit), strict=True):
            text = f"{DEBIT_ACCOUNTS[row['account']].label} ({team_title(team)})"
            lines.append((accounts[row["account"]], row["cost_centre"] or centres[team], amount, team, text))
    for part in PARTS:
        for (month,), rows in grouped([row for row in report.booked if row["part"] == part], "for_month").items():
            earlier = "" if month == report.first else f" for {month_name(month_of(month))}"
            text = f"{PARTS[part].label} recovered{earlier}"
            lines.append((accounts[part], journal.cost_centre, -amount_of(rows), "", text))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        for number, (account, centre, amount, team, text) in enumerate((line for line in lines if line[2]), 1):
            account, centre, team = (spreadsheet_text(printable(one)) for one in (account, centre, team))
            sides = (f"{max(side, 0):.{report.places}f}" for side in (amount, -amount))
            about = settings.currency, team, f"{text}, {month_name(report.month)}"
            writer.writerow([f"finops-{report.month}", report.last, number, account, centre, *sides, *about])
