"""Drafts the rows of adjustments.csv that close a tie-out's differences."""

import csv
import io
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from finops.common.days import month_name
from finops.common.decoding import encoding_of
from finops.common.figures import whole_cents
from finops.common.safe_text import spreadsheet_text
from finops.config.manual_amounts import ADJUSTMENTS, AS_CHARGED, EVERYONE, VENDOR_PARTS, table_reader
from finops.config.spelling import plain_number
from finops.config.spreadsheet import Header, Sheet, table_path
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.schema.charges import PARTS
from finops.views.posting import amount_of
from finops.views.report import Report

_COLUMNS = ("date", "amount", "team", "pool", "part", "site", "vendor", "description")


@dataclass(frozen=True)
class Draft:
    text: str
    """Its header has the columns of the workspace's own file, in their order."""
    encoding: str
    new_columns: list[str]
    """The rows need these columns, which that file lacks. They come last."""

    @property
    def content(self) -> bytes:
        return self.text.encode(self.encoding, errors="replace")


def draft_true_ups(workspace: Workspace, rows: Rows, report: Report) -> Draft | None:
    """The rows are dated in the month, so a closed month gets them as corrections."""
    day = report.engine.value("select max(day) from node_price where day <= ?", report.last)
    title = f"True-up of {month_name(report.month)}"
    entries = [
        {
            "date": str(day),
            "amount": plain_number(amount),
            "pool": AS_CHARGED if row["modelled"] > 0 else EVERYONE,
            "part": row["part"],
            "vendor" if row["part"] in VENDOR_PARTS else "site": spreadsheet_text(origin),
            "description": f"{title}: {PARTS[row['part']].label}{origin and f', {origin}'}",
        }
        for row in rows
        if row["difference"]
        for origin, amount in _by_origin(row, rows, report).items()
        if amount
    ]
    return _laid_out(workspace, entries) if entries else None


def _by_origin(row: dict[str, Any], rows: Rows, report: Report) -> dict[str, Decimal]:
    """Divides a row's difference by site or vendor. If it names none, those with their own actual get no share."""
    named = {one["origin"] for one in rows if one["part"] == row["part"]} - {None}
    if row["origin"] or not named or row["modelled"] <= 0:
        return {row["origin"] or "": row["difference"]}
    modelled = [one for one in report.booked if (one["part"], one["kind"]) == (row["part"], "modelled")]
    rest = sorted({one["origin"] for one in modelled} - named)
    shares = [row["difference"] * amount_of(modelled, origin=origin) / row["modelled"] for origin in rest]
    return dict(zip(rest, whole_cents(shares, row["difference"], report.unit), strict=True))


def _laid_out(workspace: Workspace, entries: list[dict[str, str]]) -> Draft:
    path = table_path(workspace.pricing_dir, "adjustments")
    sheet, encoding = Sheet([], [], [Header(_COLUMNS, _COLUMNS)], ","), "utf-8"
    if path.exists():
        sheet = table_reader(workspace.price_book.hardware, workspace.settings).sheet(path, ADJUSTMENTS)
        # New rows take the encoding of the file that they are added to.
        encoding = encoding_of(path.read_bytes()).removesuffix("-sig") if sheet.separator else encoding
    header = sheet.headers[-1]
    new = [name for name in _COLUMNS if name not in header.names and any(entry.get(name) for entry in entries)]
    if workspace.settings.spreadsheets.decimal_mark == "," or any(
        re.search(r",\d\d?(?!\d)", row.cells.get("amount", "")) for row in sheet.rows
    ):
        entries = [entry | {"amount": entry["amount"].replace(".", ",")} for entry in entries]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=sheet.separator or ",", lineterminator="\n")
    writer.writerow([*header.titles, *new])
    writer.writerows([entry.get(name or "", "") for name in (*header.names, *new)] for entry in entries)
    return Draft(text.getvalue(), encoding, new)
