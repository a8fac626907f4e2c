"""Tables as spreadsheets save them: any common encoding and separator, with titles and empty rows."""

import codecs
import csv
import difflib
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from finops.common.errors import ConfigError
from finops.config.fields import Section, nearest, repeated
from finops.config.spelling import DateOrder, DecimalMark

T = TypeVar("T")

SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 50
MAX_TABLE_BYTES = 32 * 2**20
_EMPTY = {"", "-", "\u2013", "\u2014", "n/a", "null"}


class Spelling(Section):
    """Settles dates and numbers that a file leaves ambiguous."""

    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None


def wide_encoding(head: bytes) -> str | None:
    """UTF-16, with or without its mark."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in head[:2] and head[:2] != b"\0\0":
        return "utf-16-be" if head[0] == 0 else "utf-16-le"
    return None


def decode_text(data: bytes) -> str:
    if encoding := wide_encoding(data):
        return data.decode(encoding, errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def header_key(title: str) -> str:
    """'In service', 'in_service' and 'InService' are one header."""
    return re.sub(r"[\W_]", "", title.casefold())


def find_header(text: str, required: Sequence[Collection[str]]) -> tuple[str, int] | None:
    """The separator and index of the first row that has one name of each required group."""
    for separator in SEPARATORS:
        try:
            for index, cells in enumerate(islice(csv_rows(text, separator), HEADER_SEARCH_ROWS)):
                if _has_titles(cells, required):
                    return separator, index
        except csv.Error:
            continue
    return None


def csv_rows(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict)


def _has_titles(cells: Iterable[str], required: Sequence[Collection[str]]) -> bool:
    keys = {header_key(cell) for cell in cells}
    return all(any(header_key(name) in keys for name in group) for group in required)


@dataclass(frozen=True)
class Row:
    """The filled cells of one row, by column name."""

    path: Path
    number: int
    cells: dict[str, str]

    def error(self, column: str, problem: str) -> ConfigError:
        stop = "" if problem.endswith((".", "?")) else "."
        return ConfigError(f"{self.path}, row {self.number}, column {column}: {problem}{stop}")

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
        matches = [text] if text in names else [name for name in names if name.lower() == text.lower()]
        if len(matches) != 1:
            raise ValueError(f"'{text}' is no {kind}. Add it there, or mend this cell. {nearest(text, names)}")
        return matches[0]

    return choose


def table_path(folder: Path, name: str) -> Path:
    text, workbook = folder / f"{name}.csv", folder / f"{name}.xlsx"
    if text.exists() and workbook.exists():
        raise ConfigError(f"{folder} has both {text.name} and {workbook.name}. Remove the one that is out of date.")
    return workbook if workbook.exists() else text


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str], synonyms: Mapping[str, str] | None = None
) -> list[Row]:
    """The rows of a CSV or XLSX file. Other columns, such as an asset tag, are left alone."""
    known = {name: name for name in (*required, *optional)} | dict(synonyms or {})
    groups = [[title for title in known if known[title] == name] for name in required]
    grid = _read_grid(path, groups)
    at = next((index for index, cells in enumerate(grid[:HEADER_SEARCH_ROWS]) if _has_titles(cells, groups)), None)
    if at is None:
        raise ConfigError(f"{path}: no header row found. It needs the columns {', '.join(required)}.")
    names = _column_names(path, grid[at], known)
    rows = []
    for number, cells in enumerate(grid[at + 1 :], start=at + 2):
        filled = [cell.strip() for cell in cells if cell.strip()]
        if not filled or filled[0].startswith("#") or _has_titles(cells, groups):
            continue
        if any(cell.strip() for cell in cells[len(names) :]):
            raise ConfigError(f"{path}, row {number}: more cells than the header has. Quote values that hold a comma.")
        named = {name: " ".join(cell.split()) for name, cell in zip(names, cells, strict=False) if name}
        rows.append(Row(path, number, {name: cell for name, cell in named.items() if cell.lower() not in _EMPTY}))
    return rows


def _column_names(path: Path, titles: list[str], known: dict[str, str]) -> list[str | None]:
    by_key = {header_key(title): name for title, name in known.items()}
    names = [by_key.get(header_key(title)) for title in titles]
    if twice := repeated(name for name in names if name):
        raise ConfigError(f"{path}: the column {twice} is there twice. Remove or rename one.")
    absent = [key for key, name in by_key.items() if name not in names and key == header_key(name)]
    for title, name in zip(titles, names, strict=True):
        # A mistyped `retired` must not pass for a column of notes: the node would be charged for ever.
        key = header_key(title)
        alike = difflib.get_close_matches(key, absent, cutoff=0.75) or [other for other in absent if other in key]
        if name is None and alike:
            raise ConfigError(
                f"{path}: the column '{title.strip()}' looks like '{by_key[alike[0]]}'. "
                f"Rename it, or add an empty column {by_key[alike[0]]} if it means something else."
            )
    return names


def _read_grid(path: Path, required: Sequence[Collection[str]]) -> list[list[str]]:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise ConfigError(f"{path}: larger than {MAX_TABLE_BYTES >> 20} MiB. Keep only the table in it.")
        data = path.read_bytes()
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}. `finops init` writes a sample.") from None
    if data.startswith(b"PK\3\4"):
        return _workbook_grid(path, data, required)
    text = decode_text(data)
    found = find_header(text, required)
    try:
        return list(csv_rows(text, found[0], strict=text.count('"') % 2 == 1)) if found else []
    except csv.Error as error:
        odd = next((number for number, line in enumerate(text.splitlines(), 1) if line.count('"') % 2), 1)
        raise ConfigError(f"{path}, row {odd}: not valid CSV ({error}). Close the quote, or remove it.") from None


def _workbook_grid(path: Path, data: bytes, required: Sequence[Collection[str]]) -> list[list[str]]:
    import openpyxl

    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 8 * MAX_TABLE_BYTES:
            raise ValueError("too large when unpacked")
        with warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(io.BytesIO(data), data_only=True).worksheets
    except Exception as error:  # openpyxl raises whatever its XML and ZIP readers do
        raise ConfigError(f"{path}: not a readable workbook ({error}). Save it again as XLSX or CSV.") from None
    grids = [[[_cell_text(cell) for cell in row] for row in sheet.iter_rows(values_only=True)] for sheet in sheets]
    tables = [grid for grid in grids if any(_has_titles(cells, required) for cells in grid[:HEADER_SEARCH_ROWS])]
    if len(tables) > 1:
        raise ConfigError(f"{path}: {len(tables)} sheets have the table's header. Keep the table on one sheet.")
    return tables[0] if tables else []


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        # Six places, so that a real number never reads as a group of thousands.
        return str(int(value)) if value.is_integer() else f"{value:.6f}"
    return "" if value is None else str(value)
