"""Runs the SQL of `finops query`, and prints rows as a table, as CSV or as JSON."""

import csv
import io
import json
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any

import duckdb
import msgspec

from finops.cli.terminal import print_table
from finops.cli.user_files import describe_files, load_files
from finops.common.errors import ConfigError, FinopsError
from finops.common.safe_text import spreadsheet_text
from finops.config.workspace import Workspace
from finops.render.table import Table

MOST_TABLE_ROWS = 1000
_AROUND_A_QUERY = re.compile(
    rb"^[\s;]*(explain\b\s*(analy[sz]e\b|\(\s*(analy[sz]e|format)\b[^()]*\))?)?|;[\s;]*$", re.IGNORECASE
)
_encode = msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode


@contextmanager
def open_warehouse(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Opens the warehouse for reading only."""
    if not path.is_file():
        raise ConfigError(f"{path} does not exist yet. `finops run` writes it.")
    # By default a large query spills beside the warehouse, where a reader may not write.
    with tempfile.TemporaryDirectory() as spill:
        try:
            connection = duckdb.connect(path, read_only=True, config={"temp_directory": spill})
        except duckdb.Error as error:
            raise FinopsError(
                f"{path} cannot be opened: {error}. Close it where it is open for writing, or run again."
            ) from None
        with connection:
            connection.execute("set timezone = 'UTC'; set enable_progress_bar = false")
            yield connection


def _is_one_query(connection: duckdb.DuckDBPyConnection, sql: str) -> bool:
    """DuckDB's kind of statement does not tell: a PIVOT has the same as a COPY of one, and EXPLAIN can run anything."""
    if len(connection.extract_statements(sql)) != 1:
        return False
    text = sql.encode()
    starts = duckdb.tokenize(sql)
    ends = [start for start, _ in starts[1:]] + [len(text)]
    tokens = [
        b" " if kind.name == "comment" else text[start:end] for (start, kind), end in zip(starts, ends, strict=True)
    ]
    words = _AROUND_A_QUERY.sub(b"", b"".join(tokens))
    try:
        # Only a query can stand in the place of a table.
        return len(connection.extract_statements(f"from ({words.decode()})")) == 1
    except duckdb.ParserException:
        return False


def run_query(workspace: Workspace, sql: str, output: str, named_files: Sequence[str]) -> None:
    with open_warehouse(workspace.warehouse_path) as connection:
        files = load_files(connection, named_files, workspace.settings.spreadsheets)
        # From here on no file can be read, and no extension loaded.
        connection.execute("set enable_external_access = false; set lock_configuration = true")
        try:
            if not _is_one_query(connection, sql):
                raise ConfigError(
                    "`finops query` is read-only and takes one query. Redirect --format csv to save rows."
                )
            cursor = connection.execute(sql)
            rows = chain.from_iterable(iter(lambda: cursor.fetchmany(10_000), []))
            print_rows([column[0] for column in cursor.description], rows, output)
        except duckdb.Error as error:
            said = " ".join(str(error).partition("\n\nLINE")[0].split())
            cure = 'docs/reference/data-dictionary.md lists the tables; so does "show tables"'
            if isinstance(error, duckdb.PermissionException):
                cure = "to read a CSV or Parquet file, name it with --file"
            elif files and isinstance(error, duckdb.ConversionException):
                cure = "to compare a column of numbers with text, write it as NAME::varchar"
            raise ConfigError("\n".join([f"{said} ({cure}).", *describe_files(connection, files)])) from None


def print_rows(names: list[str], rows: Iterable[Sequence[Any]], output: str) -> None:
    _PRINTERS[output](names, ([_plain(value) for value in row] for row in rows))


def json_text(document: object) -> str:
    return _for_any_locale(msgspec.json.format(_encode(document)).decode())


def _for_any_locale(text: str) -> str:
    """JSON is UTF-8. Where the output is not, JSON's own escapes keep it within ASCII."""
    if (sys.stdout.encoding or "utf-8").lower() in ("utf-8", "utf8"):
        return text
    return re.sub(r"[^\x00-\x7f]+", lambda match: json.dumps(match[0])[1:-1], text)


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        text = f"{value:f}"
        return Decimal(text.rstrip("0").rstrip(".") if "." in text else text)
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    if isinstance(value, dict):
        return {key if isinstance(key, str) else str(_plain(key)): _plain(one) for key, one in value.items()}
    return value


def _print_table(names: list[str], rows: Iterator[list[Any]]) -> None:
    table = Table("", islice(rows, MOST_TABLE_ROWS))
    for index, name in enumerate(names):
        values = [row[index] for row in table.rows]
        add = table.number if any(isinstance(value, Decimal | float | int) for value in values) else table.text
        add(name, _column_text(values))
    print_table(table)
    if next(rows, None) is not None:
        print(f"Only the first {MOST_TABLE_ROWS} rows are shown. --format csv prints them all.")


def _column_text(values: list[Any]) -> list[str]:
    """Fractions get one number of places per column, at most six."""
    fractions = [value for value in values if isinstance(value, Decimal | float)]
    places = max((len(f"{value:.6f}".rstrip("0").partition(".")[2]) for value in fractions), default=0)
    return [f"{value:z.{places}f}" if isinstance(value, Decimal | float) else _text(value) for value in values]


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}={_text(one)}" for key, one in value.items())
    return "NULL" if value is None else str(value)


def _print_csv(names: list[str], rows: Iterator[list[Any]]) -> None:
    def cell(value: Any) -> Any:
        if isinstance(value, dict):
            return _encode(value).decode()
        return (
            spreadsheet_text(value) if isinstance(value, str) else f"{value:f}" if isinstance(value, Decimal) else value
        )

    if isinstance(sys.stdout, io.TextIOWrapper):
        # CSV has no escapes, so only UTF-8 holds every name.
        sys.stdout.reconfigure(encoding="utf-8")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(names)
    writer.writerows(map(cell, row) for row in rows)


def _print_json(names: list[str], rows: Iterator[list[Any]]) -> None:
    keys = [f"{name}_{index}" if name in names[:index] else name for index, name in enumerate(names)]
    objects = [_encode(dict(zip(keys, row, strict=True))).decode() for row in rows]
    print(_for_any_locale("[" + ",\n ".join(objects) + "]"))


_PRINTERS = {"table": _print_table, "csv": _print_csv, "json": _print_json}
