"""A run ends with this summary, which is read back from the warehouse that it published."""

import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from finops.common.days import month_name
from finops.common.errors import listing
from finops.common.figures import figure, total_of, whole_cents
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.schema import finding_codes
from finops.schema.charges import COST_COLUMNS
from finops.views.cells import as_table
from finops.views.declared import VIEWS
from finops.views.page import ALL
from finops.views.report import Report, open_report
from finops.views.statements.department import departments_of
from finops.views.statements.outside import cash_idle
from finops.views.statements.recovery import Recovery
from finops.views.statements.rows import ZERO
from finops.views.statements.statement import Statements
from finops.views.wording import PSEUDO_TEAMS, plain_text, subject_title, team_title

T = TypeVar("T")

_MOST_ROWS = 15
_MOST_IDLE_ROWS = 8
_HOLDING_CODES = ("bill_not_covering", "bills_overlap", "bill_files_alike")


def shown_path(path: Path) -> str:
    return min(str(path), os.path.relpath(path), key=len)


def print_summary(workspace: Workspace, months: list[str], remark: str = "") -> None:
    currency = workspace.settings.currency
    for month in months:
        with open_report(workspace) as report:
            report.cover_month(month)
            _print_teams(report, currency)
            print_held(report, currency)
            _print_departments(statements := Statements(report), currency)
            _print_budgets(statements, currency)
            explain_recovery(report, _MOST_ROWS)
            _print_idle(report)
            _print_models(report)
            print_findings(report, currency)
            if month == months[-1]:
                _print_corrections(report, currency)
    if remark:
        say("", f"{remark}")
    overview = shown_path(workspace.exports_dir / months[-1] / "index.html")
    say("", f"Tables:   {shown_path(workspace.warehouse_path)}", f"Overview: {overview}")


def _largest(rows: list[T], size: Callable[[T], Any], most: int = _MOST_ROWS) -> tuple[list[T], list[T]]:
    """Splits the rows into the largest and the rest, in their order. A single row is never left over."""
    if len(rows) <= most + 1:
        return rows, []
    ranked = sorted(range(len(rows)), key=lambda index: size(rows[index]), reverse=True)
    return [rows[index] for index in sorted(ranked[:most])], [rows[index] for index in sorted(ranked[most:])]


def _largest_teams(rows: Rows, column: str) -> tuple[Rows, Rows]:
    """Pseudo-teams such as __idle__ are always shown, and a credit counts by its size."""
    pseudo_teams = sum(row["team"] in PSEUDO_TEAMS for row in rows)
    return _largest(rows, lambda row: (row["team"] in PSEUDO_TEAMS, abs(row[column])), _MOST_ROWS + pseudo_teams)


def _print_teams(report: Report, currency: str) -> None:
    period, totals = report.periods[report.month], report.team_totals
    teams = sorted(report.read("team_summary"), key=lambda row: -row["total_cost"])
    columns: dict[str, list[str]] = {}
    for name, column in COST_COLUMNS.items():
        if not column.occasional or any(row[name] for row in teams):
            columns.setdefault(report.say(column.group), []).append(name)

    def line(title: str, rows: Rows) -> list[object]:
        total = sum((totals[row["team"]] for row in rows), ZERO)
        parts = [sum((row[name] for row in rows for name in names), ZERO) for names in columns.values()]
        return [title, *whole_cents(parts, total, report.unit), total]

    shown, rest = _largest_teams(teams, "total_cost")
    lines = [line(team_title(row["team"]), [row]) for row in shown]
    if rest:
        lines.append(line(f"{len(rest):,} more teams", rest))
    days = f"{period['days_run']} of {period['days_expected']} days"
    table = Table(f"{month_name(report.month)}: cost per team in {currency} ({days}, {period['status']})", lines)
    table.text("Team", 0)
    for at, header in enumerate([*columns, "Total"], 1):
        table.number(header, at, report.places)
    table.total("Total", report.money(report.total))
    print_table(table)
    if rest:
        say(f"`finops report --month {report.month}` lists every team.")


def print_held(report: Report, currency: str) -> None:
    held = [row for row in report.read("finding_summary") if row["code"] in _HOLDING_CODES and row["amount"]]
    if held:
        say(
            f"{report.money(total_of(held, 'amount'))} {currency} of the bills may count twice, so it is held out of "
            f"the ledger and is in no team's figure. See the findings: {listing([row['code'] for row in held])}."
        )


def _print_departments(month: Statements, currency: str) -> None:
    if departments := sorted(departments_of(month).values(), key=lambda one: -one.total):
        shown, rest = _largest(departments, lambda one: abs(one.total))
        table = Table("Departments (each with all that is below it)")
        table.text("Department", [team_title(one.name) for one in shown])
        table.number(currency, [one.total for one in shown], month.report.places)
        print_table(table)
        # A department includes those below it, so their sum would count cost twice.
        if rest:
            say(f"{len(rest):,} smaller departments are not shown.")


def _print_budgets(month: Statements, currency: str) -> None:
    """Monthly budgets are left out unless they are at risk or over."""
    budgets = [one for one in month.budgets if one.is_yearly or one.is_alarming]
    if not budgets:
        return
    shown, rest = _largest(budgets, lambda one: (one.status == "over", one.status == "at_risk", one.cost))
    table = Table(f"Budgets in {currency} (the yearly ones, and monthly ones that are at risk or over)")
    table.text("Of", [one.owner + (" and below" if one.is_department else "") for one in shown])
    table.text("For", [one.period for one in shown])
    table.number("Budget", [one.amount for one in shown], month.report.places)
    table.number("So far", [one.cost for one in shown], month.report.places)
    table.number("Forecast", [one.forecast for one in shown], 0, missing="")
    table.text("Status", [one.verdict for one in shown])
    print_table(table)
    if rest:
        alarming = sum(one.is_alarming for one in rest)
        say(f"{len(rest):,} more budgets are not shown, of which {alarming:,} are at risk or over.")
    say(*sorted({one.gap for one in shown} - {""}))


def explain_recovery(report: Report, most: int = ALL) -> None:
    if recovery := Recovery.of(report):
        print_table(as_table(recovery.page, most=most))
        say(recovery.explanation())


def _print_idle(report: Report) -> None:
    print_table(as_table(report.page(VIEWS["idle"]), most=_MOST_IDLE_ROWS))
    say("It is a part of the cost above.")
    [estate] = report.read("estate_summary")
    if estate["reserved_cost"]:
        say(f"Reservations pay for {report.money(estate['reserved_cost'])} of the unallocated cost.")
    if cash := sum(cash_idle(report).values()):
        say(f"Idle rented nodes and unused commitments cost {report.money(cash)}, which is cash.")
    if estate["recovery_balance"] is not None:
        say("Unallocated capacity is at cost, and unused capacity at the rate card's rates.")


def _print_models(report: Report) -> None:
    if (page := report.page(VIEWS["serving"])).count:
        print_table(as_table(page, most=_MOST_ROWS))
        say("The loaded cost per 1M tokens includes the model's part of idle and shared cost.")


def _print_corrections(report: Report, currency: str) -> None:
    corrections, rest = _largest_teams(report.read("open_correction"), "amount")
    alike = defaultdict(list)
    for row in rest:
        alike[row["closed"], row["booked"], row["cause"]].append(row)
    for rows in alike.values():
        team = f"{len(rows):,} more teams" if rows[1:] else rows[0]["team"]
        corrections.append(rows[0] | {"team": team, "amount": total_of(rows, "amount")})
    if corrections:
        table = Table("Corrections to closed months", corrections)
        for key, header in {"closed": "For", "booked": "Booked in", "cause": "Cause"}.items():
            table.text(header, key)
        table.text("Team", [team_title(row["team"]) for row in corrections])
        table.change(currency, "amount", report.places)
        print_table(table)


def print_findings(report: Report, currency: str) -> None:
    findings = report.read("finding_summary")
    if not findings:
        say("", "No findings.")
        return
    table, subjects = Table("Findings", findings), [row["subjects"] for row in findings]
    table.text("Severity", "severity")
    table.text("Code", "code")
    table.text("About", [subject_title(first) + (f" +{len(others)}" if others else "") for first, *others in subjects])
    table.number("Days", "days")
    amounts = [f"{figure(row['amount'])} {row['currency']}" if row["amount"] else "" for row in findings]
    table.number(currency, [amount.removesuffix(f" {currency}") for amount in amounts])
    print_table(table)
    errors = {row["code"]: row["subjects"] for row in findings if row["severity"] == "error"}
    for entry in finding_codes():
        if entry.code in errors:
            say(f"{entry.code}: {plain_text(entry.cure_in(report.words_about(errors[entry.code])))}")
