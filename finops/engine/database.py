"""Builds the relations of `sql/` on DuckDB. What one reads is built first."""

import re
import tempfile
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from filelock import FileLock

from finops.common.progress import watched
from finops.engine.catalog import INPUT_TABLES, OUTPUT_TABLES, RELATIONS, Relation, calls_in
from finops.engine.instance import Instance

Rows = list[dict[str, Any]]

_IN_USE = "in-use.lock"


def quote_text(text: object) -> str:
    """A few kinds of statement take no parameters, and need their text quoted."""
    return "'" + str(text).replace("'", "''") + "'"


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_paths(paths: Sequence[Path]) -> str:
    """Returns a list of files for DuckDB, whatever characters their paths hold."""
    literal = [re.sub(r"([*?\[])", r"[\1]", str(path)) for path in paths]
    return f"[{', '.join(map(quote_text, literal))}]"


def scan(paths: Sequence[Path]) -> str:
    return f"read_parquet({quote_paths(paths)}, hive_partitioning = false)"


def metadata_option(metadata: Mapping[str, object]) -> str:
    """Returns the option with which a `copy` to Parquet stores the metadata."""
    pairs = ", ".join(f"{key}: {quote_text(value)}" for key, value in metadata.items())
    return f"kv_metadata {{{pairs}}}"


def fetch_rows(cursor: duckdb.DuckDBPyConnection) -> Rows:
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


class Grain:
    """Puts the tables and queries of `sql/` to DuckDB as they are written. A `DayRange` replaces it."""

    keeps_views = True

    def table(self, declaration: str) -> str:
        return declaration

    def query(self, relation: Relation) -> str:
        return relation.sql

    def unless_skipped(self, query: str, relation: Relation) -> str:
        """The engine has seen that the relation's guard has rows, which settles it for a single day."""
        return query


class Engine:
    """An engine holds the tables of one piece of work."""

    def __init__(
        self, instance: Instance, scratch: Path, variables: Mapping[str, object] | None = None, schema: str = "main"
    ) -> None:
        self._instance, self._variables = instance, variables
        self.scratch, self.schema, self.grain = scratch, schema, Grain()
        self._spare: list[duckdb.DuckDBPyConnection] = []
        self._present: dict[str, bool | None] = {}
        """It has each relation that exists, and whether that has rows, once this has been asked."""
        self.connection = instance.connect().execute(f"create schema if not exists {schema}; use memory.{schema}")
        self.set_variables(**variables or {})

    def set_variables(self, **variables: object) -> None:
        for name, value in variables.items():
            self.connection.execute(f"set variable {name} = ?", [value])

    @contextmanager
    def beside(self) -> Iterator["Engine"]:
        """Opens the same tables for another thread. Arrow tables cannot be read there."""
        other = Engine(self._instance, self.scratch, self._variables, self.schema)
        other._present = self._present
        with other.connection:
            yield other

    @contextmanager
    def apart(self) -> Iterator["Engine"]:
        """Opens an empty engine on the same instance, for one of many pieces of work that use the same macros."""
        schema = f"work_{uuid.uuid4().hex}"
        try:
            with tempfile.TemporaryDirectory(dir=self.scratch) as scratch:
                other = Engine(self._instance, Path(scratch), self._variables, schema)
                with other.connection:
                    yield other
        finally:
            with self._instance.connect() as connection:
                connection.execute(f"drop schema if exists {schema} cascade")

    @property
    def is_large(self) -> bool:
        return self._instance.is_large

    @contextmanager
    def watched(self, what: str) -> Iterator[None]:
        """Shows the progress of one long query. DuckDB follows its progress only for a bar, which is not printed."""
        self.connection.execute("set enable_progress_bar = true; set enable_progress_bar_print = false")
        with watched(lambda: f"{max(self.connection.query_progress(), 0):.0f} % of {what}"):
            yield

    def execute(self, statement: str, *parameters: object) -> duckdb.DuckDBPyConnection:
        self._instance.create_macros(calls_in(statement))
        return self.connection.execute(statement, parameters)

    def provide_rows(self, tables: Mapping[str, Rows]) -> None:
        """Fills tables that an `inputs.sql` declares. A row may leave out its null columns."""
        for name, rows in tables.items():
            self.execute(self.grain.table(INPUT_TABLES[name]).replace("create", "create or replace", 1))
            if rows:
                self.insert(name, rows)
            self._present[name] = None

    def insert(self, name: str, rows: Rows, *crossed_with: str) -> None:
        columns = dict.fromkeys(column for row in rows for column in row)
        self.provide_arrow("_rows", pa.table({column: [row.get(column) for row in rows] for column in columns}))
        self.execute(f"insert into {name} by name from {', '.join(['_rows', *crossed_with])}")

    def provide_arrow(self, name: str, table: pa.Table) -> None:
        self.connection.register(name, table)
        self._present[name] = None

    def provide_view(self, name: str, query: str) -> None:
        """The query is not looked at until it is read, as that would plan each of a chain of views many times."""
        self.execute(f"create or replace view {name} with (defer_binding) as {query}")
        self._present[name] = None

    def replace_with_view(self, name: str, query: str) -> None:
        """Replaces a table, a view or an Arrow table."""
        is_table = self.value(
            "select count(*) from duckdb_tables() where (schema_name, table_name) = (?, ?)", self.schema, name
        )
        self.execute(f"drop {'table' if is_table else 'view'} {name}")
        self.provide_view(name, query)

    def provide_table(self, name: str, query: str) -> None:
        self.execute(f"create table {name} as {query}")
        self._present[name] = None

    def build(self, *names: str) -> None:
        for name in names:
            if name not in self._present:
                self._build(name, RELATIONS[name])

    def _is_skipped(self, relation: Relation) -> bool:
        return relation.skipped_without is not None and not self._has_rows(relation.skipped_without)

    def _fill(self, name: str, relation: Relation) -> None:
        """Builds a declared table from those of its queries that are not skipped."""
        parts = [part for part in relation.parts if not self._is_skipped(RELATIONS[part])]
        self.build(*parts)
        queries = [self.grain.unless_skipped(f"from {part}", RELATIONS[part]) for part in parts]
        if relation.sql and not self._is_skipped(relation):
            self.build(*relation.tables)
            queries.append(self.grain.unless_skipped(self.grain.query(relation), relation))
        self.execute(self.grain.table(OUTPUT_TABLES[name]))
        for query in queries:
            self.execute(f"insert into {name} by name {query}")
        self._present[name] = None

    def _build(self, name: str, relation: Relation) -> None:
        if name in OUTPUT_TABLES:
            self._fill(name, relation)
            return
        self.build(*relation.reads)
        if relation.is_large and self.is_large:
            self.write(self.grain.query(relation), path := self.scratch / f"{name}.parquet", bulk=True)
            self.provide_view(name, f"from {scan([path])}")
            return
        provide = self.provide_view if relation.is_streamed and self.grain.keeps_views else self.provide_table
        provide(name, self.grain.query(relation))

    def _has_rows(self, name: str) -> bool:
        self.build(name)
        if self._present[name] is None:
            self._present[name] = bool(self.execute(f"select 1 from {name} limit 1").fetchall())
        return bool(self._present[name])

    def rows(self, query: str, *parameters: object) -> Rows:
        return fetch_rows(self.execute(query, *parameters))

    def rows_beside(self, query: str, parameters: Mapping[str, object]) -> Rows:
        """Runs the query on a connection of its own, so that any thread may call this."""
        self._instance.create_macros(calls_in(query))
        try:
            connection = self._spare.pop()
        except IndexError:
            connection = self._instance.connect().execute(f"use memory.{self.schema}")
        rows = fetch_rows(connection.execute(query, parameters))
        self._spare.append(connection)
        return rows

    def read(self, name: str) -> Rows:
        """Builds a small relation and returns it in a fixed order."""
        self.build(name)
        return self.rows(f"select * from {name} order by all")

    def value(self, query: str, *parameters: object) -> Any:
        return self.execute(query, *parameters).fetchall()[0][0]

    def write(
        self,
        query: str,
        path: Path,
        metadata: Mapping[str, object] | None = None,
        *,
        bulk: bool = False,
        partition_by: str = "",
    ) -> int:
        """Writes Parquet and returns the number of rows. `bulk` gives up their order for speed and memory."""
        options = ["format parquet", "compression zstd", "compression_level 1", "write_bloom_filter false"]
        if bulk:
            options += ["preserve_order false", "dictionary_size_limit 4096"]
        if partition_by:
            options.append(f"partition_by {partition_by}")
        if metadata:
            options.append(metadata_option(metadata))
        return int(self.value(f"copy ({query}) to {quote_text(path)} ({', '.join(options)})"))


def is_abandoned(scratch: Path, least_seconds: float = 60) -> bool:
    """Says whether the engine that made this folder is gone. One that has just been made has no lock yet."""
    try:
        if time.time() - scratch.stat().st_mtime < least_seconds:
            return False
        with FileLock(scratch / _IN_USE, blocking=False):
            return True
    except OSError:
        return False


@contextmanager
def open_engine(
    scratch_parent: Path | None = None,
    memory_limit: str = "1GiB",
    *,
    is_large: bool = True,
    variables: Mapping[str, object] | None = None,
) -> Iterator[Engine]:
    """Past `memory_limit`, DuckDB spills into a folder under `scratch_parent` that is removed afterwards."""
    if scratch_parent:
        scratch_parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=scratch_parent, ignore_cleanup_errors=True) as scratch,
        FileLock(Path(scratch, _IN_USE)),
        closing(Instance(memory_limit, Path(scratch, "spill"), is_large=is_large)) as instance,
    ):
        yield Engine(instance, Path(scratch), variables)
