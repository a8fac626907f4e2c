"""Writes tables as a spreadsheet."""

import io
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import xlsxwriter

from finops.common.safe_text import name_text

XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MONEY, FINE, WHOLE = "#,##0.00", "#,##0.000000", "#,##0"
Column = tuple[str, int, str]
"""A title, a width, and a number format or none."""

_ROWS_A_SHEET = 2**20 - 1
_DAY = "yyyy-mm-dd"


class Workbook:
    """Text is always stored as text, so no name becomes a formula or a link."""

    def __init__(self) -> None:
        self._content = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._content, {"in_memory": True})
        # Without the time of writing, the same figures give the same file.
        self._book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        self._bold, self._day = self._book.add_format({"bold": True}), self._book.add_format({"num_format": _DAY})

    def add(self, name: str, columns: Sequence[Column], rows: Iterable[Sequence[object]]) -> None:
        """What does not fit a sheet goes on in the next, such as `Lines 2`."""
        rest, number = iter(rows), 1
        self._add_sheet(name, columns, islice(rest, _ROWS_A_SHEET))
        while more := list(islice(rest, _ROWS_A_SHEET)):
            self._add_sheet(f"{name} {(number := number + 1)}", columns, more)

    def finished(self) -> bytes:
        self._book.close()
        return self._content.getvalue()

    def save(self, path: Path) -> None:
        path.write_bytes(self.finished())

    def _add_sheet(self, name: str, columns: Sequence[Column], rows: Iterable[Sequence[object]]) -> None:
        sheet: Any = self._book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        formats = [self._book.add_format({"num_format": shown}) if shown else None for *_, shown in columns]
        for at, (title, width, _) in enumerate(columns):
            sheet.set_column(at, at, width)
            if title:
                sheet.write_string(0, at, name_text(title), self._bold)
        for number, row in enumerate(rows, 1):
            for at, value in enumerate(row):
                if isinstance(value, date):
                    sheet.write_datetime(number, at, value, self._day)
                elif isinstance(value, bool):
                    sheet.write_boolean(number, at, value)
                elif isinstance(value, Decimal | float | int):
                    sheet.write_number(number, at, float(value), formats[at])
                elif value:
                    sheet.write_string(number, at, name_text(value))
