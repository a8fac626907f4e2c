"""One page of a view's rows, with the links that sort them and lead on."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from finops.views import cells
from finops.views.answer import Answer
from finops.views.keys import TEAM
from finops.views.view import Column

_ROWS_ALONE, _ROWS_AMONG_OTHERS = 50, 20
Link = Callable[[Any, Column], str | None]


class Heading(NamedTuple):
    title: str
    style: str
    order: str | None
    """As aria-sort has it."""
    address: str


class Cell(NamedTuple):
    text: str
    style: str
    address: str | None = None


class Grid:
    def __init__(self, answer: Answer, path: str, link: Link, *, is_main: bool = False) -> None:
        """`is_main` says that a sort or a page number which names no table is for this one."""
        self.answer, self.path, self.link, self.is_main = answer, path, link, is_main
        self.view, asked = answer.view, answer.selection
        if (asked.table or self.view.name * is_main) != self.view.name:
            answer = replace(answer, selection=replace(asked, sort="", page=1))
        self.page = answer.page(_ROWS_ALONE if is_main else _ROWS_AMONG_OTHERS, in_cents=True)
        # The one team that the page is about is named at its top.
        is_named = len(asked.filters.get(TEAM) or answer.visit.reader.teams) == 1
        columns = cells.columns_with_news(self.page)
        self.columns = [one for one in columns if not (is_named and one.name == "team" and one.is_minor)]

    def address(self, **changes: Any) -> str:
        changes = {"table": "" if self.is_main else self.view.name, "sort": self.page.sort, "page": 1} | changes
        return f"{self.answer.selection.address(self.path, **changes)}#{self.view.name}"

    def download(self, path: str) -> str:
        asked = self.answer.selection
        own = replace(asked.only(self.view.filters), sort=self.page.sort)
        return own.address(
            path.format(self.view.name), **{"by": asked.by, "search": asked.search} if self.is_main else {}
        )

    @property
    def headings(self) -> list[Heading]:
        found, sort = [], self.page.sort or self.view.usual_sort
        for column in self.columns:
            order = {column.name: "ascending", f"-{column.name}": "descending"}.get(sort)
            falls = order == "ascending" or (order is None and column.is_number)
            title = cells.heading(column, self.page.reader.warehouse.say)
            found.append(Heading(title, _style(column), order, self.address(sort="-" * falls + column.name)))
        return found

    def cells(self, row: Any) -> list[Cell]:
        warehouse = self.page.reader.warehouse
        return [
            Cell(cells.cell(row, column, warehouse.say, warehouse.places), _style(column), self.link(row, column))
            for column in self.columns
        ]

    @property
    def footer(self) -> list[Cell]:
        return [Cell(cells.total(self.page, one), _style(one)) for one in self.columns[1:]] if self.page.totals else []


def _style(column: Column) -> str:
    return ("" if column.is_number else "left") + " minor" * column.is_minor
