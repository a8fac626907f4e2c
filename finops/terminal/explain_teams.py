"""Adds to `finops explain` a department's teams, a model's callers, bills, reservations and the rate card's result."""

from decimal import Decimal

from finops.common.figures import signed, total_of
from finops.engine.database import Rows
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.schema.charges import COST_COLUMNS
from finops.views.explanation import Explanation
from finops.views.report import Report
from finops.views.statements.change import Change
from finops.views.wording import team_title

_MOST_BILL_ROWS = 40
_BILL_KEYS = {"bill": "Bill", "service": "Service", "sub_account": "Account", "category": "Category", "treatment": "Is"}


def amount_of(rows: Rows, part: str = "") -> Decimal:
    return total_of(rows, f"{part}_amount" if part else "amount")


def _by_team(title: str, rows: Rows) -> Table:
    table = Table(title, rows)
    table.text("Team", [team_title(row["team"]) for row in rows])
    return table


def _add_cost(report: Report, table: Table, *changes: str) -> None:
    """Adds the cost with its total and, against another month, that month's cost and the named changes."""
    table.number("Cost", "amount", report.places)
    table.total("Total", report.money(amount_of(table.rows)))
    if report.against:
        table.number(report.against + ", pro rata" * (report.scale != 1), "earlier_amount", report.places)
        table.footer.append(report.money(amount_of(table.rows, "earlier")))
        for part in changes:
            table.change(part.capitalize(), f"{part}_amount", report.places)
            table.footer.append(signed(amount_of(table.rows, part), report.places))


def print_department(view: Explanation) -> None:
    report, teams = view.report, view.teams
    table = _by_team("Its teams, while they were in it", teams)
    table.text("From", "first_day")
    table.text("To", "last_day")
    _add_cost(report, table, "change")
    if report.against:
        change = Change(
            corrections=amount_of(teams, "correction"), earlier_corrections=amount_of(teams, "earlier_correction")
        )
        table.notes += filter(None, [change.left_out(report)])
    print_table(table)
    table = Table("By kind of cost", view.kinds)
    table.text("", [COST_COLUMNS[row["cost_column"]].title for row in view.kinds])
    table.number("Cost", "amount", report.places)
    table.total("Total", report.money(amount_of(teams)))
    print_table(table)
    say("`finops explain --team NAME` traces each team's figure.")


def print_callers(report: Report, rows: Rows) -> None:
    table = _by_team("What its callers paid", rows)
    _add_cost(report, table, "volume", "price", "change")
    print_table(table)
    say(*[""] * bool(report.against))


def print_bills(report: Report, rows: Rows) -> None:
    table = Table("The rows of bills behind it", rows[:_MOST_BILL_ROWS])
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
    table = _by_team("Reservations", rows)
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


def print_margins(report: Report, rows: Rows) -> None:
    table = Table("Held hours: the rate card against cost", rows)
    table.text("Class", "node_class")
    table.text("", "resource")
    table.number("Hours", "hours", 2)
    table.number("Rate", "rate", 6)
    table.number("At cost", "actual_rate", 6)
    table.number("Actual cost", "actual_amount", report.places)
    table.number("Charged", "amount", report.places)
    table.number("Cost less charged", "margin_amount", report.places)
    print_table(table)
