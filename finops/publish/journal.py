"""A closed month as balanced double entry."""

import csv
from decimal import Decimal
from pathlib import Path

from finops.common.days import month_name
from finops.common.figures import printable, whole_cents
from finops.common.safe_text import spreadsheet_text
from finops.config.settings import Settings
from finops.schema.charges import DEBIT_ACCOUNTS, PARTS
from finops.showback.report import Report
from finops.showback.statement import with_cents
from finops.showback.wording import team_title

_COLUMNS = ("entry", "date", "line", "account", "cost_centre", "debit", "credit", "currency", "team", "description")
_NOTHING = Decimal("0.00")


def write_journal(report: Report, settings: Settings, path: Path) -> None:
    """Each team's lines add up to its statement's total. A team that is owed money is credited."""
    journal, directory = settings.journal, settings.teams.directory_on(report.last)
    centres = {row["team"]: row["cost_centre"] for row in report.read("team_summary")}
    for name, bearer in journal.borne_by:
        team = f"__{name}__"
        entry = directory.get((bearer or team).lower())
        centres[team] = (entry and entry.cost_centre) or bearer or journal.cost_centre
    accounts: dict[str, str] = dict(journal.accounts)
    debits, lines = report.read("journal_debit"), []
    for team, total in report.team_totals.items():
        for row in with_cents([row for row in debits if row["team"] == team], total=total):
            text = f"{DEBIT_ACCOUNTS[row['account']].label} ({team_title(team)})"
            lines.append((accounts[row["account"]], centres[team], row["amount"], team, text))
    recovered = {row["part"]: row["total_cost"] for row in report.read("part_summary")}
    parts = [part for part in PARTS if recovered.get(part)] or ["other"]
    credits = whole_cents([recovered.get(part, _NOTHING) for part in parts], sum(report.team_totals.values(), _NOTHING))
    lines += [
        (accounts[part], journal.cost_centre, -amount, "", f"{PARTS[part].label} recovered")
        for part, amount in zip(parts, credits, strict=True)
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        for number, (account, centre, amount, team, text) in enumerate((line for line in lines if line[2]), 1):
            account, centre, team = (spreadsheet_text(printable(one)) for one in (account, centre, team))
            sides = max(amount, _NOTHING), max(-amount, _NOTHING)
            about = settings.currency, team, f"{text}, {month_name(report.month)}"
            writer.writerow([f"finops-{report.month}", report.last, number, account, centre, *sides, *about])
