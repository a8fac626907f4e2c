"""Reads a table of money that people type, so that nothing in it changes an amount unseen."""

import logging
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from finops.config.currency_signs import SIGN, Currencies, meanings, split_marks
from finops.config.other_columns import RefusedColumn, check_other_columns
from finops.config.spelling import parse_number
from finops.config.split_numbers import refuse_split_numbers
from finops.config.spreadsheet import Row, Sheet, Spelling, is_marked_as_note, read_sheet
from finops.config.total_rows import without_totals

_log = logging.getLogger(__name__)

_CURRENCY_TITLES = ("currency", "ccy", "cur", "curr", "currency code", "währung", "moneda", "devise", "valuta")
_WELL_KNOWN = ("USD", "EUR", "GBP", "CHF", "JPY")


@dataclass(frozen=True)
class Layout:
    required: Sequence[str]
    optional: Sequence[str]
    synonyms: Mapping[str, str]
    money: str
    dated_by: str
    refused_columns: Sequence[RefusedColumn]


@dataclass(frozen=True)
class TableReader:
    currencies: Currencies
    spelling: Spelling
    names: Collection[str] = ()
    """These are the names of teams, sites and the like, so that one called Total is not taken for a sum."""
    is_frozen: bool = False
    """The copy in a closed month cannot be mended, so it is read as it was at the close: by its own columns alone."""

    def sheet(self, path: Path, layout: Layout) -> Sheet:
        currency = {} if self.is_frozen else dict.fromkeys(_CURRENCY_TITLES, "currency")
        return read_sheet(path, layout.required, layout.optional, {**layout.synonyms, **currency})

    def rows(self, path: Path, layout: Layout, is_complete: Callable[[Row], bool] = lambda row: False) -> list[Row]:
        """`is_complete` says whether a row would be a whole entry even without a date."""
        sheet = self.sheet(path, layout)
        if self.is_frozen:
            return sheet.rows
        _check_comments(sheet.comments, layout)
        rows = without_totals(sheet.rows, layout.money, layout.dated_by, self.names, self._number)
        kept = {row.number for row in rows}
        for total in filter(is_complete, (row for row in sheet.rows if row.number not in kept)):
            raise total.error(layout.dated_by, "is empty, and the row may be a total. Fill it in, or delete the total")
        if sheet.separator == ",":
            refuse_split_numbers(rows, layout.money, layout.dated_by, self.spelling.decimal_mark)
        for row in rows:
            self._refuse_stray_currency(row, layout.money)
        check_other_columns(rows, layout.refused_columns)
        return rows

    def amount(self, row: Row, column: str) -> tuple[Decimal, str | None]:
        """Returns the amount, and the currency that its cell or its row names."""
        number, marks = row.required(column, self._signed)
        stated = row.optional("currency", meanings)
        if stated and any(set(stated).isdisjoint(meanings(mark)) for mark in marks):
            raise row.error("currency", f"says {row.cells['currency']}, and the amount says {marks[-1]}. Remove one")
        marks += [row.cells["currency"]] if stated else []
        currency = row.required(column, lambda _: self.currencies.code(*marks)) if marks else None
        return number, currency

    def _signed(self, text: str) -> tuple[Decimal, list[str]]:
        """Accountants write a credit as -5, (5) or 5-, and may put the sign before the currency."""
        credit = re.fullmatch(r"\((.*)\)|[-−\u2013] ?(.*)|(.*)-", text)
        number, marks = split_marks(next(filter(None, credit.groups()), "") if credit else text)
        amount = parse_number(number, self.spelling.decimal_mark)
        if abs(amount) > 10**12 or (credit and amount < 0):
            raise ValueError(f"'{text}' is out of range. Write an amount as 1200.50, and a credit as -1200.50")
        return -amount if credit else amount, marks

    def _number(self, text: str) -> Decimal | None:
        try:
            return self._signed(text)[0]
        except ValueError:
            return None

    def _refuse_stray_currency(self, row: Row, column: str) -> None:
        """A bare number is in the workspace's currency, unless its row shows another where that is not read."""
        if column not in row.cells or "currency" in row.cells or row.required(column, self._signed)[1]:
            return
        at, codes = row.header.names.index(column), "|".join([*_WELL_KNOWN, *self.currencies.rated])
        shown = re.sub(r'\[\$([^]-]*)[^]]*]|\[[^]]*]|["\\]', r"\1", row.line.formats.get(at, ""))
        found = {"its cell's format": match[0]} if (match := re.search(f"{codes}|(?i:{SIGN})", shown)) else {}
        for place, (title, name) in enumerate(zip(row.header.titles, row.header.names, strict=True)):
            is_unread = (name is None and not is_marked_as_note(title)) or (name == "description" and place == at + 1)
            if is_unread and (cell := row.at(place)):
                says_currency = re.search("currenc|ccy", title, re.IGNORECASE)
                if re.fullmatch(f"(?i:[a-z]{{3}}|{SIGN})" if says_currency else f"(?i:{codes})|[$£¥€]", cell):
                    found[f"the column '{title}'"] = cell
        for source, mark in found.items():
            if self.currencies.own not in meanings(mark):
                raise row.error(
                    column,
                    f"would be read as {self.currencies.own}, and {source} says {mark}. "
                    "Give the currency's code after the amount, or in a column named currency",
                )


def _check_comments(comments: Sequence[Row], layout: Layout) -> None:
    """Not all that begins with # is a comment."""
    for row in comments:
        at, cell = next((at, cell.strip()) for at, cell in enumerate(row.line.cells) if cell.strip())
        if re.fullmatch(r"#(REF!|N/A|VALUE!|NAME\?|DIV/0!|NUM!)", cell):
            raise row.error(str(at + 1), f"holds the spreadsheet's error {cell}. Mend the cell, or delete the row")
        if re.match(r"#\d", cell) and layout.dated_by in row.cells and row.header.names[at] not in layout.required:
            _log.warning(
                f"{row.path}, row {row.number} begins with #, and is skipped. If it is no comment, remove the #."
            )
