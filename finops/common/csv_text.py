"""Cuts CSV text into rows, and finds its header by the titles that the reader needs."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 50

Columns = Sequence[Collection[str]]
"""Each column is given as the titles that it may have."""


@dataclass(frozen=True)
class Line:
    """This is one row as it was saved."""

    cells: list[str]
    text: str = ""
    """In a CSV file, this is the row with its separators and quotes."""
    formats: Mapping[int, str] = field(default_factory=dict)
    """In a workbook, these are the number formats that the author set, by position."""


@dataclass(frozen=True)
class CsvHeader:
    separator: str
    titles: list[str]
    lines_above: int
    height: int
    """A quoted title may hold line breaks, so a header can take several lines."""


@lru_cache(maxsize=4096)
def header_key(title: str) -> str:
    """'In service', 'in_service' and 'InService' are one header."""
    return re.sub(r"[\W_]", "", title.casefold())


def missing_columns(titles: Iterable[str], required: Columns) -> list[str]:
    """Returns the first title of each required column that is not among `titles`."""
    keys = set(map(header_key, titles))
    return [next(iter(names)) for names in required if keys.isdisjoint(map(header_key, names))]


def csv_lines(text: str, separator: str, *, strict: bool = False) -> Iterator[Line]:
    source, start = io.StringIO(text, newline=None).readlines(), 0
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict)
    for cells in reader:
        yield Line(cells, "".join(source[start : reader.line_num]))
        start = reader.line_num


def as_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def find_header(text: str, required: Columns) -> CsvHeader:
    """The header is the first row that has the most required columns, under any separator.

    So the separator is never guessed from the rows, which may be of any length and have a title above them.
    """
    candidates = []
    for separator in SEPARATORS:
        lines_above = 0
        with suppress(csv.Error):
            for line in islice(csv_lines(text, separator), HEADER_SEARCH_ROWS):
                candidates.append(CsvHeader(separator, line.cells, lines_above, line.text[:-1].count("\n") + 1))
                lines_above += candidates[-1].height
    return min(candidates, key=lambda one: len(missing_columns(one.titles, required)), default=CsvHeader(",", [], 0, 0))
