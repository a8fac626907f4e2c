"""One page of a table's rows, worded for the screen."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from finops.common.figures import figure, signed
from finops.common.safe_text import name_text
from finops.views.answer import View
from finops.views.reader import TEAM
from finops.views.table import Column, Row

_ROWS_ALONE, _ROWS_AMONG_OTHERS = 50, 20
Link = Callable[[Row, Column], str | None]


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


def shown(value: Any, column: Column, places: int) -> str:
    if value is None:
        return "unknown" if column.name in ("cost", "serving_cost") else ""
    match column.kind:
        case "money":
            return figure(value, places)
        case "change":
            return signed(value, places)
        case "price":
            return figure(value, 6 if column.name == "rate" else 3)
        case "quantity":
            return figure(value, 3 if column.name == "quantity" else 2)
        case "count":
            return figure(value, 0)
        case "share":
            return (signed if column.name == "change_share" else figure)(100 * value, 1) + "\N{NO-BREAK SPACE}%"
        case "month":
            return f"{value:%B %Y}"
    return name_text(value)


class Grid:
    def __init__(self, view: View, path: str, link: Link, *, is_only: bool = False) -> None:
        """`is_only` says that its page has no other table."""
        self.view, self.path, self.link, self.is_only = view, path, link, is_only
        if not (is_only or view.selection.table == view.table.name):
            view = replace(view, selection=replace(view.selection, sort="", page=1))
        self.page = view.page(_ROWS_ALONE if is_only else _ROWS_AMONG_OTHERS)
        self.totals = view.totals(self.page)
        self.columns = [column for column in view.table.columns if column.title and self._has_news(column)]

    def _has_news(self, column: Column) -> bool:
        if column.is_occasional:
            values = self.totals.get(column.field), *(row[column.field] for row in self.page.rows)
            return any(abs(value or 0) >= 0.005 for value in values)
        # The one team that the page is about is named at its top.
        is_named = len(self.view.selection.filters.get(TEAM) or self.view.visit.reader.teams) == 1
        return not (column.name == "team" and column.is_minor and is_named)

    def address(self, **changes: Any) -> str:
        name = self.view.table.name
        changes = {"table": "" if self.is_only else name, "sort": self.page.sort, "page": 1} | changes
        return f"{self.view.selection.address(self.path, **changes)}#{name}"

    def download(self, path: str) -> str:
        asked = self.view.selection
        own = replace(asked.only(self.view.table.filters), by=asked.by, search=asked.search, sort=self.page.sort)
        return own.address(path.format(self.view.table.name))

    @property
    def headings(self) -> list[Heading]:
        found, sort = [], self.page.sort or self.view.table.usual_sort
        for column in self.columns:
            order = {column.name: "ascending", f"-{column.name}": "descending"}.get(sort)
            falls = order == "ascending" or (order is None and column.is_number)
            title = (
                column.title if column.alias.startswith("key_") else self.view.reader.warehouse.say.word(column.title)
            )
            found.append(Heading(title, _style(column), order, self.address(sort="-" * falls + column.name)))
        return found

    @property
    def rows(self) -> list[list[Cell]]:
        warehouse, styles = self.view.reader.warehouse, list(map(_style, self.columns))
        return [
            [
                Cell(
                    column.worded(row, warehouse.say)
                    if column.worded
                    else shown(row[column.field], column, warehouse.places),
                    style,
                    self.link(row, column),
                )
                for column, style in zip(self.columns, styles, strict=True)
            ]
            for row in self.page.rows
        ]

    @property
    def footer(self) -> list[Cell]:
        if not self.totals:
            return []
        places = self.view.reader.warehouse.places
        return [
            Cell(shown(self.totals[one.field], one, places) if one.field in self.totals else "", _style(one))
            for one in self.columns[1:]
        ]


def _style(column: Column) -> str:
    return ("" if column.is_number else "left") + " minor" * column.is_minor
