"""Words a view's rows for readers, or lays them out for a file. Every surface takes its cells from here."""

from collections.abc import Iterator, Sequence
from typing import Any

from finops.common.figures import figure, signed
from finops.common.safe_text import name_text
from finops.render import xlsx
from finops.render.table import Table
from finops.schema.vocabulary import Vocabulary
from finops.views.page import ALL, Excerpt, Page
from finops.views.view import Column, Row

_PLACES = {"price": 3, "quantity": 2, "count": 0, "share": 1}
_FORMATS = {"price": xlsx.FINE, "quantity": xlsx.FINE, "count": xlsx.WHOLE, "share": "0.0%"}


def shown(value: Any, column: Column, places: int) -> str:
    """`places` are those of the currency."""
    if value is None:
        return "unknown" * column.may_be_unknown
    if not column.is_number:
        return f"{value:%B %Y}" if column.kind == "month" else name_text(value)
    write = signed if column.is_signed or column.kind == "change" else figure
    places = column.places or _PLACES.get(column.kind, places)
    return write(100 * value, places) + "\N{NO-BREAK SPACE}%" if column.kind == "share" else write(value, places)


def cell(row: Row, column: Column, say: Vocabulary, places: int) -> str:
    return column.worded(row, say) if column.worded else shown(vars(row)[column.field], column, places)


def heading(column: Column, say: Vocabulary) -> str:
    return column.title if column.field.startswith("key_") else say.word(column.title)


def total(page: Page | Excerpt, column: Column) -> str:
    return shown(page.totals[column.field], column, page.reader.warehouse.places) if column.field in page.totals else ""


def columns_with_news(page: Page | Excerpt) -> list[Column]:
    def has_news(column: Column) -> bool:
        values = page.totals.get(column.field), *(vars(row)[column.field] for row in page.rows)
        return any(abs(value or 0) >= 0.005 for value in values)

    return [one for one in page.view.columns if one.title and (not one.is_occasional or has_news(one))]


def as_table(page: Page | Excerpt, say: Vocabulary | None = None, *, most: int = ALL) -> Table:
    """Rows beyond the first `most` are summed in one line, unless there is only one."""
    warehouse, rest = page.reader.warehouse, Excerpt(page.view, page.reader, page.rows[most:])
    say, columns = say or warehouse.say, columns_with_news(page)
    rows = page.rows[:most] if rest.rows[1:] else page.rows
    lines = [[cell(row, column, say, warehouse.places) for column in columns] for row in rows]
    if rest.rows[1:]:
        unknown = sum(any(one.may_be_unknown and vars(row)[one.field] is None for one in columns) for row in rest.rows)
        title = f"{len(rest.rows):,} more" + f" ({unknown:,} of unknown cost)" * bool(unknown)
        lines.append([title, *(total(rest, column) for column in columns[1:])])
    table = Table(say(page.view.title), lines)
    for at, column in enumerate(columns):
        (table.number if column.is_number else table.text)(heading(column, say), at)
    if page.totals:
        table.total("Total", *(total(page, column) for column in columns[1:]))
    return table


def file_rows(page: Page | Excerpt, columns: Sequence[Column]) -> Iterator[list[Any]]:
    """Begins with the columns' names. Each row has the currency after the columns that it has always had."""
    early, late = ([one for one in columns if one.is_late == wanted] for wanted in (False, True))
    yield [*(one.name for one in early), "currency", *(one.name for one in late)]
    for values in map(vars, page.rows):
        yield [
            *(values[one.field] for one in early),
            page.reader.warehouse.currency,
            *(values[one.field] for one in late),
        ]


def add_sheet(book: xlsx.Workbook, title: str, page: Page | Excerpt) -> None:
    places, lines = page.reader.warehouse.places, file_rows(page, page.view.columns)
    money = xlsx.WHOLE + f".{'0' * places}" * bool(places)
    book.add(title, next(lines), lines, {one.name: _FORMATS.get(one.kind, money) for one in page.view.columns})
