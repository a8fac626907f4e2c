"""Builds a table column by column. The terminal and the planner's page both show it."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from finops.common.figures import figure, signed, whole_cents

Values = str | int | Iterable[Any]
"""A column's values are given either by their key in the table's rows, or one by one."""


class Column(NamedTuple):
    header: str
    cells: list[str]
    is_number: bool


class Table:
    def __init__(self, title: str, rows: Iterable[Any] = (), *, main: int | None = None) -> None:
        """If the table is too wide for a phone, the column at `main` stays beside the first."""
        self.title, self.rows, self.main = title, list(rows), main
        self.columns: list[Column] = []
        self.footer: list[str] = []
        self.notes: list[str] = []

    @classmethod
    def of_amounts(cls, title: str, headers: tuple[str, str], amounts: Mapping[str, float], total: str) -> "Table":
        """Lists named amounts in whole cents, which add up to the line called `total`."""
        table, rounded = cls(title), whole_cents([Decimal(amount) for amount in amounts.values()])
        table.text(headers[0], amounts)
        table.number(headers[1], rounded, 2)
        table.total(total, figure(sum(rounded)))
        return table

    def text(self, header: str, values: Values) -> None:
        cells = ["" if value is None else str(value) for value in self._values(values)]
        self.columns.append(Column(header, cells, is_number=False))

    def number(self, header: str, values: Values, places: int | None = None, *, missing: str = "unknown") -> None:
        """Adds a column that is set flush right. Text is shown as it is, and so is a number without `places`."""

        def cell(value: Any) -> str:
            if value is None:
                return missing
            return str(value) if places is None or isinstance(value, str) else figure(value, places)

        self.columns.append(Column(header, list(map(cell, self._values(values))), is_number=True))

    def change(self, header: str, values: Values, places: int = 2) -> None:
        """Adds a column of numbers with their signs. It is blank where there is no number."""
        self.number(header, ["" if value is None else signed(value, places) for value in self._values(values)])

    def total(self, label: str, *cells: str) -> None:
        """Ends the table with a line that has `label` in the first column, and `cells` in the last ones."""
        self.footer = [label, *[""] * (len(self.columns) - 1 - len(cells)), *cells]

    @property
    def lines(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def _values(self, values: Values) -> Iterable[Any]:
        return [row[values] for row in self.rows] if isinstance(values, str | int) else values
