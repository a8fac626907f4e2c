"""Drafts the rows of adjustments.csv that close a tie-out's differences."""

import csv
import io
import re
from dataclasses import dataclass

from finops.common.days import month_name
from finops.common.decoding import encoding_of
from finops.common.safe_text import spreadsheet_text
from finops.config.manual_amounts import ADJUSTMENTS, AS_CHARGED, EVERYONE, VENDOR_PARTS, table_reader
from finops.config.spelling import plain_number
from finops.config.spreadsheet import Header, Sheet, table_path
from finops.config.workspace import Workspace
from finops.schema.charges import PARTS
from finops.views.accounting import DraftedTrueUp, typed_rows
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


def draft_true_ups(workspace: Workspace, report: Report) -> Draft | None:
    """Call `tie_out` first. The rows are dated in the month, so a closed month gets them as corrections."""
    title = f"True-up of {month_name(report.month)}"
    entries = [
        {
            "date": str(one.day),
            "amount": plain_number(one.amount),
            "pool": AS_CHARGED if one.follows_charges else EVERYONE,
            "part": one.part,
            "vendor" if one.part in VENDOR_PARTS else "site": spreadsheet_text(one.origin),
            "description": f"{title}: {PARTS[one.part].label}{one.origin and f', {one.origin}'}",
        }
        for one in typed_rows(report, "drafted_true_up", DraftedTrueUp)
    ]
    return _laid_out(workspace, entries) if entries else None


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
