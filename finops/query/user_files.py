"""Loads the CSV and Parquet files that `finops query --file` joins."""

import csv
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from finops import schema
from finops.common.csv_text import SEPARATORS, csv_lines, header_key
from finops.common.decoding import decode_text
from finops.common.errors import ConfigError, listing
from finops.common.figures import printable
from finops.config.fields import repeated
from finops.config.rules import team_key
from finops.config.spreadsheet import Spelling
from finops.engine.database import quote_name, scan
from finops.query.column_types import AmbiguousError, typed_column

_log = logging.getLogger(__name__)
_SAMPLE_ROWS = 200


def load_files(connection: duckdb.DuckDBPyConnection, typed: Sequence[str], spelling: Spelling) -> dict[str, Path]:
    """Copies each file into a temporary table, so that the query needs access to no file. Returns them by table."""
    taken = dict.fromkeys([*schema.tables(), *(name for (name,) in connection.execute("show tables").fetchall())], "")
    files = {}
    for name, path in map(_name_and_path, typed):
        if (other := taken.get(name.lower())) is not None:
            raise ConfigError(
                f"--file {path}: '{name}' is already the name of {other or 'a table of the warehouse'}. "
                f"Give it another, as in --file my_{name}={path}"
            )
        taken[name.lower()], files[name] = str(path), path
        _load(connection, name, path, spelling)
    return files


def _name_and_path(text: str) -> tuple[str, Path]:
    """The text is PATH or NAME=PATH. A file whose own name holds a = is a PATH."""
    if (named := re.fullmatch(r"(\w+)=(.+)", text)) and not Path(text).exists():
        return named[1], Path(named[2]).expanduser()
    return re.sub(r"\W+", "_", Path(text).stem), Path(text)


def describe_files(connection: duckdb.DuckDBPyConnection, files: dict[str, Path]) -> Iterator[str]:
    """Tells the author of a failed query which names and types the files were given."""
    for name, path in files.items():
        table = connection.sql(f"from {quote_name(name)}")
        columns = [f"{column} {kind}" for column, kind in zip(table.columns, table.types, strict=True)]
        yield f"{path} is the table {quote_name(name)}: {listing(columns, most=30)}"


def _load(connection: duckdb.DuckDBPyConnection, name: str, path: Path, spelling: Spelling) -> None:
    create = f"create temp table {quote_name(name)} as from"
    try:
        with path.open("rb") as opened:
            head = opened.read(4)
            content = None if head == b"PAR1" else head + opened.read()
    except OSError as error:
        raise ConfigError(f"--file {path}: {error.strerror}. Name a CSV or Parquet file.") from None
    if content is None or path.suffix.lower() == ".parquet":
        try:
            connection.execute(f"{create} {scan([path.resolve()])}")
        except duckdb.Error as error:
            said = str(error).splitlines()[0]
            raise ConfigError(f"--file {path}: not a readable Parquet file ({said}). Export it again.") from None
    else:
        connection.register("the file", _csv_table(path, content, spelling))
        connection.execute(f'{create} "the file"')
        connection.unregister("the file")


def _csv_table(path: Path, content: bytes, spelling: Spelling) -> pa.Table:
    text = decode_text(content)
    if "\0" in text or content.startswith((b"PK\3\4", b"\x1f\x8b")):
        raise ConfigError(f"--file {path}: neither CSV nor Parquet. Unpack an archive, or save a workbook as CSV.")
    separator, titles, rows = _cells(path, text)
    codes = {header_key(one.name) for table in schema.tables().values() for one in table.columns if one.kind == "text"}
    columns = {}
    for at, title in enumerate(titles):
        cells = [row[at] or None if at < len(row) else None for row in rows]
        try:
            # A column with the name of a text column of the warehouse is there to be joined to it.
            is_code = header_key(title) in codes - {"value"}
            columns[title] = pa.array(cells, pa.string()) if is_code else typed_column(cells, spelling, separator)
        except AmbiguousError as ambiguity:
            _log.warning(printable(f"{path}: the column {title} is read as text, because {ambiguity}."))
            columns[title] = pa.array(cells, pa.string())
        if header_key(title) == "team" and (odd := [team for team in cells if team and team != team_key(team)]):
            cure = f"Ours are in lower case, so join on lower({title})."
            _log.warning(printable(f"{path} has the team '{min(odd)}'. {cure}"))
    return pa.table(columns)


def _cells(path: Path, text: str) -> tuple[str, list[str], list[list[str]]]:
    """Returns the separator, the titles and the rows that are not empty."""
    stated = re.match(r"sep=(.)\r?\n", text)
    text, skipped = (text[stated.end() :], 1) if stated else (text, 0)
    rows: list[list[str]] = []
    try:
        separator = stated[1] if stated else max(SEPARATORS, key=lambda one: _fit(text, one))
        for line in csv_lines(text, separator, strict=text.count('"') % 2 == 1):
            rows.append([cell.strip() for cell in line.cells])
    except csv.Error as error:
        raise ConfigError(
            f"--file {path}, row {len(rows) + skipped + 1}: not valid CSV ({error}). Close the quote, or remove it."
        ) from None
    numbered = [(number, row) for number, row in enumerate(rows, skipped + 1) if any(row)]
    if not numbered:
        raise ConfigError(f"--file {path}: the file is empty. Its first row must name the columns.")
    [(_, header), *body] = numbered
    for number, row in body:
        if any(row[len(header) :]):
            raise ConfigError(
                f"--file {path}, row {number}: more cells than the first row has titles. "
                f"Quote values that hold a '{separator}', or remove what stands above the titles."
            )
    titles = [title or f"column{number}" for number, title in enumerate(header, 1)]
    if twice := repeated(title.lower() for title in titles):
        raise ConfigError(f"--file {path}: the column {twice} is there twice. Remove or rename one.")
    return separator, titles, [row for _, row in body]


def _fit(text: str, separator: str) -> tuple[bool, bool, int]:
    """The best separator divides the titles, and divides every row into as many cells.

    A sniffer would read a file with one overlong row as a single column, and so hide the fault.
    """
    widths = [len(line.cells) for line in csv_lines(text[: 2**16], separator) if any(line.cells)][:_SAMPLE_ROWS] or [0]
    # The last row of the sample may be cut short.
    return widths[0] > 1, len(set(widths[:-1])) <= 1 and widths[-1] <= widths[0], widths[0]
