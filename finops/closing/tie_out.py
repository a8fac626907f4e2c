"""Sets a month's real amounts beside the modelled ones, and drafts the adjustments that close the difference."""

import csv
import io

from finops.common.days import month_name
from finops.common.figures import cents
from finops.common.safe_text import spreadsheet_text
from finops.config.manual_amounts import EVERYONE, read_actuals
from finops.config.spreadsheet import table_path
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.schema.charges import PARTS
from finops.showback.report import Report
from finops.stages.inputs.adjustment_inputs import origin_of


def tie_out(workspace: Workspace, report: Report) -> Rows:
    """Another currency converts at the rate of the month's last day."""
    book, path = workspace.price_book, table_path(workspace.pricing_dir, "actuals")
    actuals = [
        {
            "month": actual.month,
            "part": actual.part,
            "origin": origin_of(workspace, actual),
            "amount": f"{actual.amount:.6f}",
            "exchange_rate": book.rate(actual.currency, report.last, f"{path.name}, row {actual.row.number},"),
        }
        for actual in read_actuals(path, book.hardware, workspace.settings)
        if actual.month == report.first
    ]
    report.engine.provide_rows({"actual_amount": actuals})
    rows = [row for row in report.read("tie_out") if row["modelled"] or row["adjusted"] or row["actual"] is not None]
    return sorted(rows, key=lambda row: list(PARTS).index(row["part"]))


def draft_adjustments(rows: Rows, report: Report) -> str:
    """Rows for adjustments.csv, or nothing. They are dated in the month, so a closed one gets them as corrections."""
    day = report.engine.value("select max(day) from node_price where day <= ?", report.last)
    lines = [
        [
            day,
            cents(row["difference"]),
            "",
            EVERYONE,
            row["part"],
            *(("", origin) if row["part"] == "external" else (origin, "")),
            f"True-up of {month_name(report.month)}: {PARTS[row['part']].label}{origin and f', {origin}'}",
        ]
        for row in rows
        if row["difference"] is not None and cents(row["difference"])
        for origin in [spreadsheet_text(row["origin"] or "")]
    ]
    text = io.StringIO()
    header = ["date", "amount", "team", "pool", "part", "site", "vendor", "description"]
    csv.writer(text, lineterminator="\n").writerows([header, *lines] if lines else [])
    return text.getvalue()
