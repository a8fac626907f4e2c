"""Prints what a controller checks before a close, and the tables of the tie-out."""

from finops.closing.close import Closing
from finops.closing.retention import is_past_keeping
from finops.closing.tie_out import IMPUTED, bill_tie_out, tie_out
from finops.common.days import month_name, month_of
from finops.common.figures import minor_places
from finops.publish.exports import reporting
from finops.render.table import Table
from finops.render.text import print_table
from finops.schema.charges import PARTS
from finops.terminal.summary import explain_recovery, print_findings, print_held
from finops.views.accounting import BillSteps, MonthBalance, PartTotal, PostingAcross, TieOut, typed_rows
from finops.views.report import Report
from finops.views.statements.outside import steps_of
from finops.views.statements.statement import Statements
from finops.views.wording import quoted_team

_UNKNOWN_BEARERS = {
    "__unobserved__": "Unobserved: no source saw who held it",
    "__unowned__": "Unowned: use with no known team",
}
_WITHOUT_ACTUALS = {IMPUTED: "no invoice", "bills": "see the bills"}
_KINDS = {
    "modelled": "Price book and spend",
    "true_up": "Billed less estimated",
    "adjustment": "Adjustments",
    "correction": "Corrections",
}


def print_review(prepared: Closing) -> None:
    report, workspace = prepared.report, prepared.periods.workspace
    currency, days = workspace.settings.currency, report.periods[report.month]["days_run"]
    title = f"{month_name(report.month)}: {days - len(prepared.missing_days)} of {days} days have been run"
    table = Table(title, report.read("coverage_summary"))
    table.text("Source", "source")
    table.number("Days with gaps", "days_with_gaps")
    table.number("% of hours seen", [100 * row["share_seen"] for row in table.rows], 1)
    print_table(table)
    _print_uncertainties(report, currency)
    print_findings(report, currency)
    _print_parts(report, currency)
    print_bills(bill_tie_out(prepared.periods, report), report.month, currency)
    print_held(report, currency)
    explain_recovery(report)
    print_across_months(elsewhere := typed_rows(report, "posting_across", PostingAcross), currency)
    rows = tie_out(workspace, report)
    if any(row.actual is not None for row in rows):
        print_tie_out(rows, report.month, currency)
    # A correction can take a month away from its actual amounts.
    for month in sorted({month_of(row.for_month) for row in elsewhere} & set(report.periods)):
        with reporting(prepared.periods.data, prepared.ledgers) as earlier:
            earlier.cover_month(month)
            rows = tie_out(prepared.periods.workspace_for(month), earlier)
        if any(row.difference for row in rows):
            print_tie_out(rows, month, currency)
            print(f"With its corrections, {month} does not tie out. `finops tie-out {month}` drafts the true-up.")
    if is_past_keeping(prepared.periods, report.month):
        print(f"\nUnder keep_inputs_days, closing removes the inputs of {report.month}. It can then not be corrected.")


def _print_uncertainties(report: Report, currency: str) -> None:
    """A refund for an earlier month must not hide this month's gaps, so it has a line of its own."""
    statements, amounts = Statements(report), {}
    for team, title in _UNKNOWN_BEARERS.items():
        figures = statements.of("team", team).figures
        amounts[title] = figures.unadjusted
        if figures.adjusted:
            amounts[f"Adjustments and corrections to {quoted_team(team)}"] = figures.adjusted
    [estimates] = report.read("uncertain_cost")
    amounts["Estimated: external spend, and tokens that the logs do not prove"] = estimates["estimated"]
    if estimates["rented"]:
        amounts["Estimated: rented nodes, at their price per hour"] = estimates["rented"]
    if estimates["trued_up"]:
        amounts["Of those estimates, trued up by bills"] = estimates["trued_up"]
    table = Table("What rests on a gap or an estimate")
    table.text("", amounts)
    table.number(currency, amounts.values(), report.places)
    table.number("% of total", [100 * amount / report.total if report.total else "" for amount in amounts.values()], 1)
    print_table(table)


def _print_parts(report: Report, currency: str) -> None:
    parts, [balance] = typed_rows(report, "part_total", PartTotal), typed_rows(report, "month_balance", MonthBalance)
    table = Table(f"Tie-out to the price book, in {currency}")
    table.text("", [*(PARTS[row.part].label for row in parts), "To recover", "Charged to teams and pseudo-teams"])
    for kind, header in _KINDS.items():
        if kind != "true_up" or any(row.true_up for row in parts):
            table.number(header, [*(getattr(row, kind) for row in parts), "", ""], report.places)
    table.number("Total", [*(row.total for row in parts), balance.to_recover, balance.charged], report.places)
    table.total("Difference", report.money(balance.difference))
    print_table(table)
    if any(row.total for row in parts if row.part == IMPUTED):
        print("No invoice stands behind the cost of capital. The journal credits it on an account of its own.")


def print_tie_out(rows: list[TieOut], month: str, currency: str) -> None:
    places = minor_places(currency)
    actuals = [_WITHOUT_ACTUALS.get(row.part) if row.actual is None else row.actual for row in rows]
    table = Table(f"{month_name(month)}: tie-out to actuals, in {currency}")
    table.text("Part", [PARTS[row.part].label for row in rows])
    table.text("Site or vendor", [row.origin for row in rows])
    table.number("Modelled", [row.modelled for row in rows], places)
    table.number("Adjusted and corrected", [row.adjusted for row in rows], places)
    table.number("Actual", actuals, places, missing="not given")
    table.change("Difference", [row.difference for row in rows], places)
    print_table(table)


def print_bills(bills: list[BillSteps], month: str, currency: str) -> None:
    if rows := [one._asdict() for one in bills]:
        table = Table(f"{month_name(month)}: what became of each bill, in {currency}", rows)
        table.text("Bill", "bill")
        for key, header in {"billed_cost": "Billed", **steps_of(rows)}.items():
            table.number(header, key, minor_places(currency))
        print_table(table)


def print_across_months(rows: list[PostingAcross], currency: str) -> None:
    if rows:
        table = Table("Booked in one month for another, whose tie-out counts it")
        table.text("Booked in", [month_of(row.month) for row in rows])
        table.text("For", [month_of(row.for_month) for row in rows])
        table.text("Part", [PARTS[row.part].label for row in rows])
        table.text("As", [row.kind for row in rows])
        table.change(currency, [row.amount for row in rows], minor_places(currency))
        print_table(table)
