"""What a controller is shown before a close, and the tie-out's tables."""

from typing import Any

from finops.cli.summary import explain_recovery, print_findings, print_held
from finops.cli.terminal import print_table
from finops.closing.close import Closing
from finops.closing.retention import is_past_keeping
from finops.closing.tie_out import IMPUTED, across_months, bill_tie_out, tie_out
from finops.common.days import month_name, month_of
from finops.common.figures import figure, minor_places, signed, total_of
from finops.engine.database import Rows
from finops.publish.exports import reporting
from finops.schema.charges import PARTS
from finops.showback.outside import steps_of
from finops.showback.posting import amount_of
from finops.showback.report import Report
from finops.showback.statement import Statements

_UNKNOWN_BEARERS = {
    "__unobserved__": "Unobserved: no source saw who held it",
    "__unowned__": "Unowned: use with no known team",
}
_KINDS = {
    "modelled": "Price book and spend",
    "true_up": "Billed less estimated",
    "adjustment": "Adjustments",
    "correction": "Corrections",
}


def print_review(prepared: Closing) -> None:
    report, workspace = prepared.report, prepared.periods.workspace
    currency, days = workspace.settings.currency, report.periods[report.month]["days_run"]
    print_table(
        f"{month_name(report.month)}: {days - len(prepared.missing_days)} of {days} days have been run",
        ["Source", "Days with gaps", "% of hours seen"],
        [
            [row["source"], row["days_with_gaps"], figure(100 * row["share_seen"], 1)]
            for row in report.read("coverage_summary")
        ],
        numeric=[1, 2],
    )
    _print_uncertainties(report, currency)
    print_findings(report, currency)
    _print_parts(report, currency)
    print_bills(bill_tie_out(prepared.periods, report), report.month, currency)
    print_held(report, currency)
    explain_recovery(report, currency)
    print_across_months(elsewhere := across_months(report), currency)
    rows = tie_out(workspace, report)
    if any(row["actual"] is not None for row in rows):
        print_tie_out(rows, report.month, currency)
    # A correction can take a month away from its actual amounts.
    for month in sorted({month_of(row["for_month"]) for row in elsewhere} & set(report.periods)):
        with reporting(prepared.periods.data, prepared.ledgers) as earlier:
            earlier.cover_month(month)
            rows = tie_out(prepared.periods.workspace_for(month), earlier)
        if any(row["difference"] for row in rows):
            print_tie_out(rows, month, currency)
            print(f"With its corrections, {month} does not tie out. `finops tie-out {month}` drafts the true-up.")
    if is_past_keeping(prepared.periods, report.month):
        print(f"\nUnder keep_inputs_days, closing removes the inputs of {report.month}. It can then not be corrected.")


def _print_uncertainties(report: Report, currency: str) -> None:
    """A refund for an earlier month must not hide this month's gaps, so it has a line of its own."""
    statements, amounts = Statements(report), {}
    for team, title in _UNKNOWN_BEARERS.items():
        statement = statements.of("team", team)
        amounts[title] = statement.total - statement.adjusted
        if statement.adjusted:
            amounts[f"Adjustments and corrections to {team}"] = statement.adjusted
    [estimates] = report.read("uncertain_cost")
    amounts["Estimated: external spend, and tokens that the logs do not prove"] = estimates["estimated"]
    if estimates["rented"]:
        amounts["Estimated: rented nodes, at their price per hour"] = estimates["rented"]
    if estimates["trued_up"]:
        amounts["Of those estimates, trued up by bills"] = estimates["trued_up"]
    print_table(
        "What rests on a gap or an estimate",
        ["", currency, "% of total"],
        [
            [title, report.money(amount), figure(100 * amount / report.total, 1) if report.total else ""]
            for title, amount in amounts.items()
        ],
        numeric=[1, 2],
    )


def _print_parts(report: Report, currency: str) -> None:
    booked, money = report.booked, report.money
    unrounded_difference = total_of(booked) - total_of(report.read("team_summary"), "total_cost")
    kinds = {key: title for key, title in _KINDS.items() if key != "true_up" or amount_of(booked, kind=key)}
    blank = [""] * len(kinds)
    print_table(
        f"Tie-out to the price book, in {currency}",
        ["", *kinds.values(), "Total"],
        [
            *(
                [
                    PARTS[part].label,
                    *(money(amount_of(booked, part=part, kind=kind)) for kind in kinds),
                    money(amount_of(booked, part=part)),
                ]
                for part in PARTS
                if any(row["part"] == part for row in booked)
            ),
            ["To recover", *blank, money(amount_of(booked))],
            ["Charged to teams and pseudo-teams", *blank, money(report.total)],
        ],
        numeric=range(1, len(kinds) + 2),
        total=["Difference", *blank, money(unrounded_difference)],
    )
    if amount_of(booked, part=IMPUTED):
        print("No invoice stands behind the cost of capital. The journal credits it on an account of its own.")


def print_tie_out(rows: Rows, month: str, currency: str) -> None:
    def missing(row: dict[str, Any]) -> str:
        return {IMPUTED: "no invoice", "bills": "see the bills"}.get(row["part"], "not given")

    places = minor_places(currency)
    print_table(
        f"{month_name(month)}: tie-out to actuals, in {currency}",
        ["Part", "Site or vendor", "Modelled", "Adjusted and corrected", "Actual", "Difference"],
        [
            [
                PARTS[row["part"]].label,
                row["origin"] or "",
                figure(row["modelled"], places),
                figure(row["adjusted"], places),
                missing(row) if row["actual"] is None else figure(row["actual"], places),
                "" if row["actual"] is None else signed(row["difference"], places),
            ]
            for row in rows
        ],
        numeric=range(2, 6),
    )


def print_bills(rows: Rows, month: str, currency: str) -> None:
    if rows:
        steps, places = steps_of(rows), minor_places(currency)
        print_table(
            f"{month_name(month)}: what became of each bill, in {currency}",
            ["Bill", "Billed", *steps.values()],
            [[row["bill"], *(figure(row[column], places) for column in ("billed_cost", *steps))] for row in rows],
            numeric=range(1, len(steps) + 2),
        )


def print_across_months(rows: Rows, currency: str) -> None:
    if rows:
        print_table(
            "Booked in one month for another, whose tie-out counts it",
            ["Booked in", "For", "Part", "As", currency],
            [
                [
                    month_of(row["month"]),
                    month_of(row["for_month"]),
                    PARTS[row["part"]].label,
                    row["kind"],
                    signed(row["amount"], minor_places(currency)),
                ]
                for row in rows
            ],
            numeric=[4],
        )
