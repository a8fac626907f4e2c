"""Writes tables as a spreadsheet."""

import io
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any

import xlsxwriter

from finops.common.safe_text import name_text

XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MONEY, FINE, WHOLE = "#,##0.00", "#,##0.000000", "#,##0"
_ROWS_A_SHEET = 2**20 - 1
_DAY = "yyyy-mm-dd"
_NARROWEST, _WIDEST = 16, 90


class Workbook:
    """Text is always stored as text, so no name becomes a formula or a link."""

    def __init__(self) -> None:
        self._content = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._content, {"in_memory": True})
        # Without the time of writing, the same figures give the same file.
        self._book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        self._bold, self._day = self._book.add_format({"bold": True}), self._book.add_format({"num_format": _DAY})

    def add(
        self, name: str, titles: Sequence[str], rows: Iterable[Sequence[object]], formats: Mapping[str, str] = {}
    ) -> None:
        """Numbers are MONEY, unless `formats` has their title. What does not fit a sheet goes on in `Lines 2`."""
        shown = [self._book.add_format({"num_format": formats.get(title, MONEY)}) for title in titles]
        rest, number = iter(rows), 1
        self._add_sheet(name, titles, shown, islice(rest, _ROWS_A_SHEET))
        while more := list(islice(rest, _ROWS_A_SHEET)):
            self._add_sheet(f"{name} {(number := number + 1)}", titles, shown, more)

    def finished(self) -> bytes:
        self._book.close()
        return self._content.getvalue()

    def save(self, path: Path) -> None:
        path.write_bytes(self.finished())

    def _add_sheet(self, name: str, titles: Sequence[str], formats: list[Any], rows: Iterable[Sequence[Any]]) -> None:
        sheet: Any = self._book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        widths = [max(len(title), _NARROWEST) for title in titles]
        for number, row in enumerate(chain([titles], rows)):
            for at, value in enumerate(row):
                if isinstance(value, date):
                    sheet.write_datetime(number, at, value, self._day)
                elif isinstance(value, bool):
                    sheet.write_boolean(number, at, value)
                elif isinstance(value, Decimal | float | int):
                    sheet.write_number(number, at, float(value), formats[at])
                elif value:
                    sheet.write_string(number, at, name_text(value), None if number else self._bold)
                    widths[at] = max(widths[at], len(str(value)))
        for at, width in enumerate(widths):
            sheet.set_column(at, at, min(width + 2, _WIDEST))
