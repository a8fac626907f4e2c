"""Sets a month's real amounts beside the modelled ones, and drafts the adjustments that close the difference."""

import csv
import io

from finops.config.bookings import EVERYONE, PARTS, read_actuals
from finops.config.spreadsheet import table_path
from finops.config.workspace import Workspace
from finops.days import month_name
from finops.engine import Rows
from finops.figures import cents
from finops.model.adjustment_inputs import origin_of
from finops.safe_text import spreadsheet_text
from finops.showback import wording
from finops.showback.report import Report


def tie_out(terms: Workspace, report: Report) -> Rows:
    """Another currency converts at the rate of the month's last day."""
    book, path = terms.price_book, table_path(terms.pricing_dir, "actuals")
    actuals = [
        {
            "month": actual.month,
            "part": actual.part,
            "origin": origin_of(terms, actual),
            "amount": f"{actual.amount:.6f}",
            "exchange_rate": book.rate(actual.currency, report.last, f"{path.name}, row {actual.row.number},"),
        }
        for actual in read_actuals(path, book.hardware, terms.settings)
        if actual.month == report.first
    ]
    report.engine.provide_rows({"actual_amount": actuals})
    rows = [row for row in report.read("tie_out") if row["modelled"] or row["adjusted"] or row["actual"] is not None]
    return sorted(rows, key=lambda row: PARTS.index(row["part"]))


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
            f"True-up of {month_name(report.month)}: {wording.PARTS[row['part']]}{origin and f', {origin}'}",
        ]
        for row in rows
        if row["difference"] is not None and cents(row["difference"])
        for origin in [spreadsheet_text(row["origin"] or "")]
    ]
    text = io.StringIO()
    header = ["date", "amount", "team", "pool", "part", "site", "vendor", "description"]
    csv.writer(text, lineterminator="\n").writerows([header, *lines] if lines else [])
    return text.getvalue()
