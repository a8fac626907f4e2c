"""A whole view as a CSV file or a workbook, unrounded."""

import io
from http import HTTPStatus
from typing import Annotated

from fastapi import Query, Request, Response

from finops.common.figures import printable
from finops.portal.visits import Visiting
from finops.render.rows import plain, write_csv
from finops.render.xlsx import XLSX_TYPE, Workbook
from finops.views.answer import Answer
from finops.views.cells import add_sheet, file_rows
from finops.views.names import key_title, value_title
from finops.views.page import Page
from finops.views.question import Grouped, Question
from finops.views.refusal import RefusalError

MOST_ROWS = 200_000


def of_cost(request: Request, visit: Visiting, question: Annotated[Grouped, Query()]) -> Response:
    return of_view(request, visit, "cost", question)


def of_view(request: Request, visit: Visiting, name: str, question: Annotated[Question, Query()]) -> Response:
    answer, ending = Answer.to(question, visit, name), request.url.path.rpartition(".")[2]
    if (count := answer.page(1).count) > MOST_ROWS:
        raise RefusalError(
            HTTPStatus.BAD_REQUEST,
            f"That is {count:,} rows, and a download has at most {MOST_ROWS:,}. Choose a shorter period or a filter.",
        )
    page = answer.page()
    content, kind = (_csv(page), "text/csv") if ending == "csv" else (_workbook(answer, page), XLSX_TYPE)
    saved_as = f"{name}-{answer.period.name.replace('..', '-to-').replace('ytd', 'year-to-date')}.{ending}"
    return Response(content, media_type=kind, headers={"Content-Disposition": f'attachment; filename="{saved_as}"'})


def _csv(page: Page) -> bytes:
    text, rows = io.StringIO(), file_rows(page, page.view.columns)
    write_csv(text, ([printable(one) if isinstance(one, str) else plain(one) for one in row] for row in rows), "\r\n")
    return text.getvalue().encode()


def _workbook(answer: Answer, page: Page) -> bytes:
    book, say, asked = Workbook(), page.reader.warehouse.say, answer.selection
    add_sheet(book, "Rows", page)
    facts = [
        ("about", say(page.view.about)),
        ("status", "final" if answer.period.is_final else "provisional"),
        ("period", answer.period.title),
        *((key_title(key, say), value_title(key, one, say)) for key, values in asked.filters.items() for one in values),
        *[("name contains", asked.search)] * bool(asked.search),
        *(("note", one) for one in answer.notes()),
    ]
    book.add("About", [say(page.view.title), ""], facts)
    return book.finished()
