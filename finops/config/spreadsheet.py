"""Reads tables as spreadsheets save them: in any common encoding and separator, with titles and empty rows."""

import csv
import difflib
import io
import warnings
import zipfile
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from finops.common.csv_text import (
    HEADER_SEARCH_ROWS,
    Columns,
    Line,
    csv_lines,
    find_header,
    header_key,
    missing_columns,
)
from finops.common.decoding import decode_text
from finops.common.errors import ConfigError, listing
from finops.config.fields import Section, folded, nearest, repeated, sentence
from finops.config.spelling import DateOrder, DecimalMark

T = TypeVar("T")

MAX_TABLE_BYTES = 32 * 2**20
_EMPTY = {"", "-", "\u2013", "\u2014", "n/a", "null"}


class Spelling(Section):
    """These settings settle dates and numbers that a file leaves ambiguous."""

    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None


@dataclass(frozen=True)
class Header:
    titles: tuple[str, ...]
    names: tuple[str | None, ...]
    """Each title is read as the column of this name, or not at all."""


@dataclass(frozen=True)
class Row:
    """A row holds its filled cells by column name."""

    path: Path
    number: int
    cells: dict[str, str]
    header: Header
    line: Line

    def at(self, position: int) -> str:
        """Returns the cell at a position, whether or not its column is read."""
        text = " ".join(self.line.cells[position].split()) if 0 <= position < len(self.line.cells) else ""
        return "" if text.lower() in _EMPTY else text

    def error(self, column: str, problem: str) -> ConfigError:
        return ConfigError(f"{self.path}, row {self.number}, column {column}: {sentence(problem)}")

    def optional(self, column: str, parse: Callable[[str], T]) -> T | None:
        try:
            return parse(self.cells[column]) if column in self.cells else None
        except ValueError as problem:
            raise self.error(column, str(problem)) from None

    def required(self, column: str, parse: Callable[[str], T]) -> T:
        value = self.optional(column, parse)
        if value is None:
            raise self.error(column, "is empty. Fill it in, or delete the row")
        return value


def one_of(names: Collection[str], kind: str) -> Callable[[str], str]:
    """Reads a cell that must hold one of `names`, in any case."""

    def choose(text: str) -> str:
        matches = [text] if text in names else [name for name in names if folded(name) == folded(text)]
        if len(matches) != 1:
            raise ValueError(f"'{text}' is no {kind}. Add it there, or mend this cell. {nearest(text, names)}")
        return matches[0]

    return choose


def table_path(folder: Path, name: str) -> Path:
    text, workbook = folder / f"{name}.csv", folder / f"{name}.xlsx"
    if text.exists() and workbook.exists():
        raise ConfigError(f"{folder} has both {text.name} and {workbook.name}. Remove the one that is out of date.")
    return workbook if workbook.exists() else text


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    comments: list[Row]
    """These rows begin with #."""
    headers: list[Header]
    """A later header row names the columns of the rows below it."""
    separator: str | None
    """A workbook has no separator."""


def read_sheet(path: Path, required: Sequence[str], optional: Sequence[str], synonyms: Mapping[str, str]) -> Sheet:
    """Reads the table in a CSV or XLSX file."""
    known = {name: name for name in (*required, *optional)} | dict(synonyms)
    by_key = {header_key(title): name for title, name in known.items()}
    needed = [[name, *(title for title in synonyms if synonyms[title] == name)] for name in required]
    separator, lines = _read_lines(path, needed)
    at, absent = _best_header(lines, needed)
    if len(absent) == len(required):
        raise ConfigError(f"{path}: no header row found. It needs the columns {', '.join(required)}.")
    if absent:
        others = [cell.strip() for cell in lines[at].cells if cell.strip() and header_key(cell) not in by_key]
        raise ConfigError(
            f"{path}, row {at + 1}: the header lacks the column{'s' * (len(absent) > 1)} {', '.join(absent)}. "
            f"Add {'them' if absent[1:] else 'it'}{f', or rename one of: {listing(others)}' if others else ''}."
        )
    sheet = Sheet([], [], [], separator)
    for number, line in enumerate(lines[at:], start=at + 1):
        first = next((cell.strip() for cell in line.cells if cell.strip()), None)
        is_comment = bool(sheet.headers and first and first.startswith("#"))
        if not is_comment and not missing_columns(line.cells, needed):
            sheet.headers.append(_header(path, line.cells, by_key, [*required, *optional]))
        elif first:
            header = sheet.headers[-1]
            if not is_comment and any(cell.strip() for cell in line.cells[len(header.names) :]):
                raise ConfigError(
                    f"{path}, row {number}: more cells than the header has. Quote values that hold a comma, "
                    "or add the missing titles to the header."
                )
            row = Row(path, number, {}, header, line)
            row.cells.update(
                {name: cell for place, name in enumerate(header.names) if name and (cell := row.at(place))}
            )
            (sheet.comments if is_comment else sheet.rows).append(row)
    return sheet


def is_marked_as_note(title: str) -> bool:
    """A title such as 'Note: warranty end' says that its column changes no amount."""
    return title.strip().lower().startswith("note:")


def _header(path: Path, titles: list[str], by_key: dict[str, str], columns: list[str]) -> Header:
    names = [by_key.get(header_key(title)) for title in titles]
    if twice := repeated(name for name in names if name):
        raise ConfigError(f"{path}: the column {twice} is there twice. Remove or rename one.")
    absent = [header_key(name) for name in columns if name not in names]
    for title, name in zip(titles, names, strict=True):
        # A mistyped `retired` must not pass for a column of notes: the node would be charged for ever.
        key = header_key(title)
        alike = difflib.get_close_matches(key, absent, cutoff=0.75) or [other for other in absent if other in key]
        if name is None and alike and not is_marked_as_note(title):
            raise ConfigError(
                f"{path}: the column '{title.strip()}' looks like '{by_key[alike[0]]}'. "
                f"Rename it to that, or to 'Note: {title.strip()}' if it means something else."
            )
    return Header(tuple(" ".join(title.split()) for title in titles), tuple(names))


def _best_header(lines: Sequence[Line], required: Columns) -> tuple[int, list[str]]:
    """Returns the index of the first row that has the most required columns, and the columns that it lacks."""
    absent = [missing_columns(line.cells, required) for line in lines[:HEADER_SEARCH_ROWS] or [Line([])]]
    return min(enumerate(absent), key=lambda row: len(row[1]))


def _read_lines(path: Path, required: Columns) -> tuple[str | None, list[Line]]:
    """Returns the separator and the rows. Of a workbook, it reads the sheet that has the header."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise ConfigError(f"{path}: larger than {MAX_TABLE_BYTES >> 20} MiB. Keep only the table in it.")
        data = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}. `finops init` writes a sample.") from None
    if data.startswith(b"PK\3\4"):
        sheets = _workbook_lines(path, data)
        absent = [len(_best_header(sheet, required)[1]) for sheet in sheets]
        if (count := absent.count(0)) > 1:
            raise ConfigError(f"{path}: {count} sheets have the table's header. Keep the table on one sheet.")
        return None, sheets[absent.index(min(absent))] if sheets else []
    text = decode_text(data)
    separator = find_header(text, required).separator
    try:
        return separator, list(csv_lines(text, separator, strict=text.count('"') % 2 == 1))
    except csv.Error as error:
        odd = next((number for number, line in enumerate(text.splitlines(), 1) if line.count('"') % 2), 1)
        raise ConfigError(f"{path}, row {odd}: not valid CSV ({error}). Close the quote, or remove it.") from None


def _workbook_lines(path: Path, data: bytes) -> list[list[Line]]:
    import openpyxl
    from openpyxl.styles.numbers import is_builtin

    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 8 * MAX_TABLE_BYTES:
            raise ValueError("too large when unpacked")
        with warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(io.BytesIO(data), data_only=True).worksheets
        return [
            [
                Line(
                    [_cell_text(cell.value) for cell in row],
                    # A built-in format shows the currency of whoever opens the file.
                    formats={at: one.number_format for at, one in enumerate(row) if not is_builtin(one.number_format)},
                )
                for row in sheet.iter_rows()
            ]
            for sheet in sheets
        ]
    except Exception as error:  # openpyxl raises whatever its XML and ZIP readers do
        raise ConfigError(f"{path}: not a readable workbook ({error}). Save it again as XLSX or CSV.") from None


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        # Six places keep a real number from reading as a group of thousands.
        return str(int(value)) if value.is_integer() else f"{value:.6f}"
    return "" if value is None else str(value)
