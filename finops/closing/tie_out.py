"""Sets a month's real amounts beside what the journals credit for it."""

from finops.closing.periods import Periods
from finops.config.workspace import Workspace
from finops.stages.inputs.actual_inputs import actual_row, month_actuals
from finops.store.conform import all_months
from finops.views.accounting import BillSteps, TieOut, typed_rows
from finops.views.report import Report

IMPUTED = "capital"
"""This part is worked out and never invoiced, so it has no actual amount and needs no true-up."""


def tie_out(workspace: Workspace, report: Report) -> list[TieOut]:
    entered = month_actuals(workspace, report.month)
    for actual in (one for one in entered if one.part == IMPUTED):
        raise actual.row.error(
            "part",
            "the cost of capital has no invoice to tie out to. For written-off capex, use the part depreciation; "
            "for another rate, remove this row and change cost_of_capital in hardware.yaml",
        )
    columns, rows = ("part", "origin", "amount", "exchange_rate"), (actual_row(workspace, one) for one in entered)
    report.engine.provide_rows({"actual_amount": [{key: row[key] for key in columns} for row in rows]})
    return typed_rows(report, "tie_out", TieOut)


def bill_tie_out(periods: Periods, report: Report) -> list[BillSteps]:
    """Turns the report to a closed month's latest delivery of each bill, as teams have paid the corrections."""
    revised = periods.data.snapshot("revised", report.month).current(None) if report.month in periods.closed else None
    if revised and "bill_totals" in revised.manifest.tables:
        report.engine.provide_view("bill_totals", f"from {all_months([revised], 'bill_totals')}")
    return typed_rows(report, "bill_step", BillSteps)
