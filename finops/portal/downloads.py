"""A whole table as a CSV file or a workbook, unrounded."""

import csv
import io
from collections.abc import Iterator
from decimal import Decimal
from http import HTTPStatus
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from starlette.requests import Request
from starlette.responses import Response

from finops.common.figures import printable
from finops.common.safe_text import spreadsheet_text
from finops.portal.refusal import RefusalError
from finops.portal.site import Visit
from finops.portal.table import Page
from finops.portal.views import View
from finops.showback.wording import name_text

MOST_ROWS = 200_000
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_FORMATS = {"price": "#,##0.000000", "quantity": "#,##0.000", "count": "#,##0", "share": "0.0%"}
_FORMATS |= {"day": "yyyy-mm-dd", "month": "yyyy-mm"}


def download(request: Request, visit: Visit) -> Response:
    name, ending = request.path_params["table"], request.url.path.rpartition(".")[2]
    view = View.asked(visit, name, request.query_params.multi_items())
    if (count := view.page(1).count) > MOST_ROWS:
        raise RefusalError(
            HTTPStatus.BAD_REQUEST,
            f"That is {count:,} rows, and a download has at most {MOST_ROWS:,}. Choose a shorter period or a filter.",
        )
    page = view.page(MOST_ROWS, keep=False)
    content, kind = (_csv(view, page), "text/csv") if ending == "csv" else (_workbook(view, page), _XLSX)
    saved_as = f"{name}-{view.selection.period.name.replace('..', '-to-')}.{ending}"
    return Response(content, media_type=kind, headers={"Content-Disposition": f'attachment; filename="{saved_as}"'})


def plain(value: Any) -> Any:
    """A decimal without the zeros that its type pads it with."""
    if not isinstance(value, Decimal):
        return value
    text = f"{value:zf}"
    return Decimal(text.rstrip("0").rstrip(".") if "." in text else text)


def _rows(view: View, page: Page) -> Iterator[list[Any]]:
    yield [*(column.name for column in view.table.columns), "currency"]
    for row in page.rows:
        yield [*(row[column.field] for column in view.table.columns), view.reader.warehouse.currency]


def _csv(view: View, page: Page) -> bytes:
    def cell(value: Any) -> Any:
        if isinstance(value, Decimal):
            return f"{plain(value):f}"
        return spreadsheet_text(printable(value)) if isinstance(value, str) else value

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in _rows(view, page))
    return text.getvalue().encode()


def _workbook(view: View, page: Page) -> bytes:
    book, places = Workbook(write_only=True), view.reader.warehouse.places
    money = "#,##0" + f".{'0' * places}" * bool(places)

    def cells(sheet: Any, values: list[Any], formats: list[str], *, is_bold: bool = False) -> None:
        row = []
        for value, shown in zip(values, formats, strict=True):
            cell = WriteOnlyCell(sheet, name_text(value) if isinstance(value, str) else value)
            if isinstance(value, str):
                # Text that starts with = would otherwise be stored as a formula.
                cell.data_type = "s"
            elif not isinstance(value, bool):
                cell.number_format = shown
            if is_bold:
                cell.font = Font(bold=True)
            row.append(cell)
        sheet.append(row)

    sheet, formats = book.create_sheet("Rows"), [*(_FORMATS.get(one.kind, money) for one in view.table.columns), money]
    sheet.freeze_panes = "A2"
    for number, column in enumerate(view.table.columns, 1):
        sheet.column_dimensions[get_column_letter(number)].width = 32 if column.kind == "text" else 18
    for number, row in enumerate(_rows(view, page)):
        cells(sheet, row, formats, is_bold=not number)
    about, period = book.create_sheet("About"), view.selection.period
    about.column_dimensions["A"].width = 16
    facts = [(view.table.title, view.table.about), ("status", "final" if period.is_final else "provisional")]
    for fact in [*facts, *view.selection.parameters, *(("note", note) for note in view.notes())]:
        cells(about, list(fact), ["", ""])
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
