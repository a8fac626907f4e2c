"""Adds to `finops explain --team` a department's teams, bills, reservations and the rate card's result."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from finops.common.figures import cents, signed, total_of, whole_cents
from finops.engine.database import Rows
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.schema.charges import COST_COLUMNS
from finops.views.report import Report
from finops.views.statements.change import Change
from finops.views.statements.department import Organisation
from finops.views.statements.statement import Statements, with_cents

_MOST_BILL_ROWS = 40
_BILL_KEYS = {"bill": "Bill", "service": "Service", "sub_account": "Account", "category": "Category", "treatment": "Is"}
_COMPARED = ["earlier_cost", "earlier_compared_cost", "correction_cost", "earlier_correction_cost"]


@dataclass(frozen=True)
class Department:
    report: Report
    name: str
    teams: Rows
    """These are its rows of team_below, with an `amount` in the cents of its statement."""
    parts: dict[str, Decimal]

    @classmethod
    def find(cls, month: Statements, name: str) -> "Department | None":
        report = month.report
        teams = [row for row in report.read("team_below") if row["department"] == name]
        if not teams:
            return None
        leaves = [one for one in Organisation(month).tree(name).walk() if not one.is_department]
        for row in teams:
            row["amount"] = sum((one.amount for one in leaves if one.name == row["team"]), Decimal(0))
        days = [row for row in report.monthly("rollup_cost", "day") if row["team"] == name]
        parts = {column: total_of(days, column) for column in COST_COLUMNS}
        return cls(report, name, sorted(teams, key=lambda row: -row["cost"]), parts)

    @property
    def total(self) -> Decimal:
        return total_of(self.teams, "amount")

    def document(self) -> dict[str, Any]:
        keys = ["team", "first_day", "last_day", "cost", *_COMPARED * bool(self.report.against)]
        teams = [{key: row[key] for key in keys} for row in self.teams]
        return {"total": total_of(self.teams), **self.parts, "teams": teams}

    def print(self) -> None:
        report, money = self.report, self.report.money
        table = Table("Its teams, while they were in it", self.teams)
        table.text("Team", "team")
        table.text("From", "first_day")
        table.text("To", "last_day")
        table.number("Cost", "amount", report.places)
        table.total("Total", money(self.total))
        if report.against:
            whole, each = _change_of(self.teams, report.unit), [_change_of([row], report.unit) for row in self.teams]
            table.number(report.against + ", pro rata" * (report.scale != 1), [money(one.earlier) for one in each])
            table.change("Change", [one.amount for one in each], report.places)
            table.footer += [money(whole.earlier), signed(whole.amount, report.places)]
            table.notes += filter(None, [whole.left_out(report)])
        print_table(table)
        parts = {COST_COLUMNS[column].title: amount for column, amount in self.parts.items() if amount}
        table = Table("By kind of cost")
        table.text("", parts)
        table.number("Cost", whole_cents(list(parts.values()), self.total, report.unit), report.places)
        table.total("Total", money(self.total))
        print_table(table)
        say("`finops explain --team NAME` traces each team's figure.")


def _change_of(teams: Rows, unit: Decimal) -> Change:
    earlier, now, before = (
        sum((cents(row[column], unit) for row in teams), Decimal(0))
        for column in ("earlier_compared_cost", "correction_cost", "earlier_correction_cost")
    )
    return Change(earlier, {"teams": total_of(teams, "amount") - now - earlier}, [], now, before)


def bills_of(report: Report, team: str) -> Rows:
    """Returns the team's own rows, and the covered rows of each bill whose difference it shares."""
    query = "select distinct bill from ledger where team = ? and day between ? and ? and rule in (?, ?)"
    shared = report.engine.rows(query, team, report.first, report.last, "as_estimated", "unowned")
    return [
        {key: value for key, value in row.items() if key != "is_api"}
        for row in sorted(report.read("bill_summary"), key=lambda row: -abs(row["effective_cost"]))
        if row["team"] == team or (row["treatment"] == "covered" and {"bill": row["bill"]} in shared)
    ]


def print_bills(report: Report, rows: Rows) -> None:
    table = Table("The rows of bills behind it", with_cents(rows, unit=report.unit)[:_MOST_BILL_ROWS])
    for key, title in _BILL_KEYS.items():
        table.text(title, key)
    table.number("Billed", "billed_cost", report.places)
    table.number("Effective", "effective_cost", report.places)
    table.number("Charged", "amount", report.places)
    print_table(table)
    if rest := rows[_MOST_BILL_ROWS:]:
        say(f"{len(rest):,} smaller rows are left out. --json has them all.")
    if any(row["treatment"] == "covered" for row in rows):
        say("Covered rows are for all teams. Only their total less the estimates is charged.")


def print_reservations(report: Report, rows: Rows) -> None:
    table = Table("Reservations", with_cents(rows, unit=report.unit))
    table.text("Team", "team")
    table.text("Class", "node_class")
    table.number("GPU-hours held", "held_hours", 2)
    table.number("Reserved, not held", "charged_hours", 2)
    table.number("Rate", "rate", 6)
    table.number("Charged", "amount", report.places)
    print_table(table)
    say(
        "A reserved card is charged for the hours in which nobody held it: at the rate card's rate, else at cost. "
        "Hours that another team borrowed, or that nobody saw, are not charged."
    )


def print_rates_against_cost(report: Report, rows: Rows) -> None:
    """Prints rows of class_margin."""
    rows = [row | {key: cents(row[key], report.unit) for key in ("actual_cost", "cost")} for row in rows]
    table = Table("Held hours: the rate card against cost", rows)
    table.text("Class", "node_class")
    table.text("", "resource")
    table.number("Hours", "hours", 2)
    table.number("Rate", "rate", 6)
    table.number("At cost", "actual_rate", 6)
    table.number("Actual cost", "actual_cost", report.places)
    table.number("Charged", "cost", report.places)
    table.number("Cost less charged", [row["actual_cost"] - row["cost"] for row in rows], report.places)
    print_table(table)
