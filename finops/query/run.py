"""Runs the SQL of `finops query`."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import duckdb

from finops.common.errors import ConfigError, FinopsError
from finops.config.workspace import Workspace
from finops.query.user_files import describe_files, load_files
from finops.render.rows import print_rows
from finops.schema import CUSTOM

_AROUND_A_QUERY = re.compile(
    rb"^[\s;]*(explain\b\s*(analy[sz]e\b|\(\s*(analy[sz]e|format)\b[^()]*\))?)?|;[\s;]*$", re.IGNORECASE
)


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
            if connection.execute("from duckdb_schemas() where schema_name = ?", [CUSTOM]).fetchall():
                connection.execute(f"set search_path = 'main,{CUSTOM}'")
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
