"""Sets a month's real amounts beside what the journals credit for it."""

from finops.closing.periods import Periods
from finops.common.figures import cents
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.schema.charges import PARTS
from finops.stages.inputs.actual_inputs import actual_row, month_actuals
from finops.store.conform import all_months
from finops.views.posting import amount_of, grouped
from finops.views.report import Report
from finops.views.statements.outside import in_cents

IMPUTED = "capital"
"""This part is worked out and never invoiced, so it has no actual amount and needs no true-up."""


def tie_out(workspace: Workspace, report: Report) -> Rows:
    entered = month_actuals(workspace, report.month)
    for actual in (one for one in entered if one.part == IMPUTED):
        raise actual.row.error(
            "part",
            "the cost of capital has no invoice to tie out to. For written-off capex, use the part depreciation; "
            "for another rate, remove this row and change cost_of_capital in hardware.yaml",
        )
    actuals = [
        {key: row[key] for key in ("part", "origin", "amount", "exchange_rate")} | {"month": report.first}
        for row in (actual_row(workspace, one) for one in entered)
    ]
    posted = [
        {"kind": row["kind"], "part": row["part"], "origin": row["origin"], "amount": f"{row['amount']:f}"}
        for row in report.postings
        if row["for_month"] == report.first
    ]
    report.engine.provide_rows({"actual_amount": actuals, "posted_amount": posted})
    rows = []
    for row in report.read("tie_out"):
        row |= {key: cents(row[key], report.unit) for key in ("modelled", "adjusted", "actual") if row[key] is not None}
        if row["actual"] is not None:
            rows.append(row | {"difference": row["actual"] - row["modelled"] - row["adjusted"]})
        elif row["modelled"] or row["adjusted"]:
            rows.append(row | {"difference": None})
    return sorted(rows, key=lambda row: list(PARTS).index(row["part"]))


def bill_tie_out(periods: Periods, report: Report) -> Rows:
    """Returns each bill's totals. A closed month shows its latest delivery, as teams have paid the corrections."""
    revised = periods.data.snapshot("revised", report.month).current(None) if report.month in periods.closed else None
    if revised and "bill_totals" in revised.manifest.tables:
        return in_cents(report.engine.rows(f"from {all_months([revised], 'bill_totals')} order by bill"), report.unit)
    return in_cents(report.monthly("bill_totals"), report.unit)


def across_months(report: Report) -> Rows:
    """Returns what the month books for earlier ones, and later ones for it. Its journal and tie-out differ by that."""
    columns = ("month", "for_month", "part", "kind")
    groups = grouped([row for row in report.postings if row["month"] != row["for_month"]], *columns)
    rows = [dict(zip(columns, key, strict=True)) | {"amount": amount_of(group)} for key, group in groups.items()]
    return [row for row in rows if row["amount"]]
