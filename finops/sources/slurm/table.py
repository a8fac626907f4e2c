"""Cuts the text of sacct or sacctmgr into records. Nothing is quoted there, so a job's name can break a line."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from finops.common.errors import SourceError
from finops.sources.slurm.answer import ACCOUNT_QUERY, SAVE_AGAIN

_FREE_TEXT = {"jobname", "comment", "admincomment", "systemcomment", "constraints", "submitline", "workdir"}
_FREE_TEXT |= {"extra", "container", "stdin", "stdout", "stderr"}
_MOST_TITLE_LINES = 200
_MOST_LINES_A_RECORD = 2000

Record = tuple[int, list[str]]
"""A record has the number of its first line, and its fields."""


@dataclass(frozen=True)
class Layout:
    """Says how to know one kind of answer, and how to save it."""

    key_columns: set[str]
    """Its header has one of these."""
    free_text: set[str]
    cure: str
    other_cure: str = ""
    """This is added if a file has no header at all, as it may be meant as another kind."""


OF_JOBS = Layout(
    {"jobid", "jobidraw", "parentname"},
    _FREE_TEXT,
    SAVE_AGAIN,
    f" A list of accounts takes `sacctmgr {' '.join(ACCOUNT_QUERY)}`.",
)


@dataclass(frozen=True)
class Table:
    place: str
    columns: list[str]
    """Names are in lower case. --parsable ends each line with the delimiter, which adds a column without a name."""
    lines: list[str]
    heading: range
    """These are the indexes of the header's lines. The range is empty if slurm.columns names the columns."""
    delimiter: str | None
    """The delimiter is None if the columns have fixed widths."""
    layout: Layout = OF_JOBS

    def fault(self, line: int, problem: str) -> SourceError:
        return SourceError(f"{self.place}, line {line}: {problem}. {self.layout.cure}")

    @property
    def _free(self) -> list[int]:
        return [index for index, column in enumerate(self.columns) if column in self.layout.free_text]

    @property
    def unsure_columns(self) -> set[str]:
        """A delimiter inside free text shifts only what lies between the first and the last such column."""
        return set(self.columns[self._free[0] : self._free[-1] + 1]) if self.delimiter and self._free[1:] else set()

    def records(self, wanted: set[str]) -> Iterator[Record]:
        """Only the wanted columns are sure to be in their places."""
        return self._delimited(self.delimiter, wanted) if self.delimiter else self._fixed(wanted)

    def _body(self) -> Iterator[tuple[int, str]]:
        """Answers that were appended to one file repeat the header."""
        heading = [self.lines[index] for index in self.heading]
        numbered = enumerate(self.lines[self.heading.stop :], self.heading.stop + 1)
        return ((number, line) for number, line in numbered if line not in heading and line.strip())

    def _fixed(self, wanted: set[str]) -> Iterator[Record]:
        spans = _spans(self.lines[self.heading[-1]])
        for number, line in self._body():
            # Widths are in bytes.
            raw = line.encode(errors="surrogateescape")
            if len(raw) <= spans[-1][0] or any(raw[end : end + 1].strip() for _, end in spans):
                raise self.fault(number, "it does not fit the columns' widths")
            cells = [raw[start:end].decode(errors="replace").strip() for start, end in spans]
            named = list(zip(self.columns, cells, strict=True))
            is_step = any(column == "jobid" and "." in cell for column, cell in named)
            for column, cell in named:
                if cell.endswith("+") and column in wanted and column != "state" and not is_step:
                    raise self.fault(number, f"its {column} was shortened to fit the column")
            yield number, cells

    def _delimited(self, delimiter: str, wanted: set[str]) -> Iterator[Record]:
        size, body, free = len(self.columns), self._body(), self._free
        can_shift = bool(free) and not wanted & self.unsure_columns
        for number, line in body:
            cells = _split(line, delimiter)
            if not any(cells):
                continue
            for _ in range(_MOST_LINES_A_RECORD):
                if len(cells) >= size or len(cells) - 1 not in free or not (following := next(body, None)):
                    break
                rest = following[1].split(delimiter)
                # A whole record after a short line shows that the line was cut, not broken.
                if len(rest) >= size and len(cells) > 1:
                    break
                cells += rest[1:]
            if len(cells) > size and can_shift:
                pieces = slice(free[0], free[0] + len(cells) - size + 1)
                cells[pieces] = [delimiter.join(cells[pieces])]
            if len(cells) == size:
                yield number, cells
            elif not (len(cells) == 1 and size - 1 in free and number < len(self.lines)):
                problem = "so it is cut off or damaged" if len(cells) < size else "as a field holds the delimiter"
                names = "the header has" if self.heading else "a record has"
                raise self.fault(number, f"it has {len(cells)} fields where {names} {size}, {problem}")


def _split(line: str, delimiter: str) -> list[str]:
    """Only a spreadsheet quotes fields, and it has other delimiters than the bar."""
    if delimiter in ",;\t" and '"' in line:
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=delimiter))
    return line.split(delimiter)


def _spans(rule: str) -> list[tuple[int, int]]:
    return [dashes.span() for dashes in re.finditer("-+", rule)]


def _column(name: str) -> str:
    """sacctmgr heads one column "Par Name" or "ParentName", by version."""
    name = name.strip().lower()
    return "parentname" if name == "par name" else name


def find_table(place: str, text: str, named_columns: list[str], layout: Layout = OF_JOBS) -> Table:
    """Lines before the header, such as a login banner, are skipped. `named_columns` count only without a header."""
    lines = text.replace("\r\n", "\n").split("\n") if "\n" in text else text.split("\r")
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        delimiter = None
        if index + 1 < len(lines) and re.fullmatch(r"-+( -+)+ *", lines[index + 1]):
            names = [line[start:end] for start, end in _spans(lines[index + 1])]
        elif found := re.match(r'\s*"?[A-Za-z]+"?([^\w\s"]+|\t)', line):
            names = _split(line, delimiter := found[1])
        else:
            continue
        columns = list(map(_column, names))
        if layout.key_columns.intersection(columns):
            return Table(place, columns, lines, range(index, index + (1 if delimiter else 2)), delimiter, layout)
    cure = layout.cure + layout.other_cure
    if not text.strip():
        raise SourceError(f"{place} is empty, so it is cut off or its command failed. {cure}")
    if layout is not OF_JOBS:
        raise SourceError(f"{place} has no header of sacctmgr. {cure}")
    if not named_columns:
        raise SourceError(
            f"{place} has no header of sacct or sacctmgr. If it comes from `sacct --noheader`, copy that command's "
            f"--format to slurm.columns. Or: {cure}"
        )
    return _without_header(place, lines, list(map(_column, named_columns)))


def _without_header(place: str, lines: list[str], columns: list[str]) -> Table:
    """Some line must fit exactly, or a column that was left out would pass for a delimiter in a job's name."""
    records = [line for line in lines if line.strip()]
    delimiter = next((one for one in "|\t;" if one in records[0]), None)
    if delimiter is None:
        raise SourceError(f"{place} has no header, and no bars between the fields of its first line. {SAVE_AGAIN}")
    sizes = {len(_split(line, delimiter)) for line in records}
    if len(columns) in sizes:
        return Table(place, columns, lines, range(0), delimiter)
    # --parsable ends each line with the delimiter.
    if len(columns) + 1 in sizes and all(line.endswith(delimiter) for line in records):
        return Table(place, [*columns, ""], lines, range(0), delimiter)
    raise SourceError(
        f"{place} has {len(_split(records[0], delimiter))} fields in its first line, and slurm.columns names "
        f"{len(columns)}. List all the columns of sacct's --format there, in their order."
    )
