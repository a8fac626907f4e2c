"""The part of `finops explain --team` that leads from a team's charges to the rows of bills."""

from decimal import Decimal

from finops.cli.terminal import console, print_table
from finops.engine.database import Rows
from finops.showback.report import Report
from finops.showback.statement import with_cents

_MOST_ROWS = 40


def bills_of(report: Report, team: str) -> Rows:
    """Its own rows, and the covered rows of each bill whose difference it shares."""
    query = "select distinct bill from ledger where team = ? and day between ? and ? and rule in (?, ?)"
    shared = report.engine.rows(query, team, report.first, report.last, "as_estimated", "unowned")
    return [
        {key: value for key, value in row.items() if key != "is_api"}
        for row in sorted(report.read("bill_summary"), key=lambda row: -abs(row["effective_cost"]))
        if row["team"] == team or (row["treatment"] == "covered" and {"bill": row["bill"]} in shared)
    ]


def true_up_of(report: Report, model: str) -> Decimal:
    """What bills charge for an external model beyond its estimate."""
    query = "select coalesce(sum(cost), 0) from ledger where kind = 'TokenTrueUp' and model = ? and day between ? and ?"
    return Decimal(report.engine.value(query, model, report.first, report.last))


def print_bills(report: Report, rows: Rows) -> None:
    if not rows:
        return
    texts = ("bill", "service", "sub_account", "category", "treatment")
    print_table(
        "The rows of bills behind it",
        ["Bill", "Service", "Account", "Category", "Is", "Billed", "Effective", "Charged"],
        [
            [
                *(row[key] or "" for key in texts),
                *(report.money(row[key]) for key in ("billed_cost", "effective_cost", "amount")),
            ]
            for row in with_cents(rows, unit=report.unit)[:_MOST_ROWS]
        ],
        numeric=[5, 6, 7],
    )
    if rows[_MOST_ROWS:]:
        console().print(f"{len(rows) - _MOST_ROWS:,} smaller rows are left out. --json has them all.")
    if any(row["treatment"] == "covered" for row in rows):
        console().print("Covered rows are for all teams. Only their total less the estimates is charged.")
