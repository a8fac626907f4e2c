"""A whole table as a CSV file or a workbook, unrounded."""

import csv
import io
from collections.abc import Iterator
from decimal import Decimal
from http import HTTPStatus
from itertools import islice
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from finops.common.figures import printable
from finops.common.safe_text import spreadsheet_text
from finops.render.xlsx import FINE, WHOLE, XLSX_TYPE, Workbook
from finops.views.answer import View
from finops.views.reader import Visit
from finops.views.refusal import RefusalError
from finops.views.table import Page

MOST_ROWS = 200_000
_FORMATS = {"price": FINE, "quantity": FINE, "count": WHOLE, "share": "0.0%"}


def download(request: Request, visit: Visit) -> Response:
    name, ending = request.path_params["table"], request.url.path.rpartition(".")[2]
    view = View.asked(visit, name, request.query_params.multi_items())
    if (count := view.page(1).count) > MOST_ROWS:
        raise RefusalError(
            HTTPStatus.BAD_REQUEST,
            f"That is {count:,} rows, and a download has at most {MOST_ROWS:,}. Choose a shorter period or a filter.",
        )
    page = view.page(MOST_ROWS, keep=False)
    content, kind = (_csv(view, page), "text/csv") if ending == "csv" else (_workbook(view, page), XLSX_TYPE)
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
    book, places = Workbook(), view.reader.warehouse.places
    money = WHOLE + f".{'0' * places}" * bool(places)
    columns = [(one.name, 18 if one.is_number else 30, _FORMATS.get(one.kind, money)) for one in view.table.columns]
    book.add("Rows", [*columns, ("currency", 10, "")], islice(_rows(view, page), 1, None))
    status = "final" if view.selection.period.is_final else "provisional"
    facts = [("about", view.reader.warehouse.say(view.table.about)), ("status", status), *view.selection.parameters]
    book.add("About", [(view.table.title, 30, ""), ("", 100, "")], [*facts, *(("note", one) for one in view.notes())])
    return book.finished()
