"""Builds the schema `custom` of the warehouse. A query that fails costs only its table, and those that read it."""

import json
import logging
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
from pydantic import ByteSize, TypeAdapter

from finops.common.days import today
from finops.common.errors import FinopsError
from finops.common.progress import counted
from finops.config.workspace import Workspace
from finops.engine.database import Engine, quote_name, quote_text
from finops.engine.user_query import QueryError, UserQuery
from finops.publish.custom.column_types import stored_type
from finops.publish.custom.files import FOLDER, Fault, Queries, Query, read_queries
from finops.publish.warehouse import editing
from finops.schema import CUSTOM
from finops.store.data_folder import DataFolder
from finops.store.digests import fingerprint
from finops.store.published import PublishedPath, published_records
from finops.store.snapshots import Notes

_log = logging.getLogger(__name__)

MOST_SECONDS = 120
MOST_ROWS = 10_000_000
_MOST_GIB_ON_DISK = 4
_MEMORY_BESIDE_DUCKDB = 2**30
_SMALLER = "Sum or filter before joining, or divide it over several files."


class CustomTableError(FinopsError):
    """Everything else has been published."""

    def __init__(self, faults: list[Fault]) -> None:
        rest = f"Everything else is published. The next run tries {FOLDER}/ again."
        super().__init__("\n".join([*map(str, faults), rest]))
        self.places = [fault.place for fault in faults]


class Outcome(msgspec.Struct):
    """This is kept with the warehouse's record."""

    made_from: str = ""
    rows: dict[str, int] = {}
    faults: list[Fault] = []

    @classmethod
    def of(cls, notes: Notes) -> "Outcome":
        return msgspec.convert(notes.get(CUSTOM, {}), cls)


def last_outcome(workspace: Workspace) -> Outcome:
    record = published_records(workspace.data_dir).get(workspace.warehouse_path.name)
    return Outcome.of(record.notes if record else {})


def require_custom_tables(workspace: Workspace) -> None:
    """Fails if the last publication had to leave a table out. Call it once the copies are made."""
    if faults := last_outcome(workspace).faults:
        raise CustomTableError(faults)


def build_custom_tables(data: DataFolder, workspace: Workspace, warehouse: PublishedPath) -> None:
    """Call this after `build_warehouse`, whose draft has none of these tables."""
    queries = read_queries(workspace.root)
    if queries.unread:
        _log.warning(queries.warning)
    # A query may ask for the date.
    key = fingerprint(queries.by_name, queries.faults, today()) if queries.by_name or queries.faults else ""
    if Outcome.of(warehouse.notes()).made_from == key:
        return
    draft, notes = warehouse.amend()
    with data.engine(memory_limit=data.part_of_memory(1 / 4, 256 * 2**20)) as engine:
        with editing(engine, draft):
            engine.connection.execute(f"drop schema if exists warehouse.{CUSTOM} cascade")
        rows, failed = _build_all(engine, draft, queries, workspace.settings.memory_limit)
    # The cause may pass, as a full disk does, so a query that failed is always run again.
    made_from = "not whole" if failed else key
    faults = [*queries.faults, *failed, *_left_out(queries, rows)]
    notes[CUSTOM] = msgspec.to_builtins(Outcome(made_from, rows, faults))


def _build_all(engine: Engine, draft: Path, queries: Queries, memory_limit: str) -> tuple[dict[str, int], list[Fault]]:
    rows: dict[str, int] = {}
    failed = []
    for name, query in counted(queries.by_name.items(), "tables of your own"):
        if query.sql and query.custom.keys() <= rows.keys():
            with tempfile.TemporaryDirectory(dir=engine.scratch) as scratch:
                try:
                    result = _answer(query, draft, Path(scratch), memory_limit)
                    rows[name] = _keep(engine, draft, name, query, result)
                except QueryError as error:
                    failed.append(Fault(f"{query.file}, line {error.line}", str(error)))
    return rows, failed


def _left_out(queries: Queries, built: dict[str, int]) -> list[Fault]:
    return [
        Fault(f"{query.file}, line {query.custom[missing[0]]}", f"left out until {CUSTOM}.{missing[0]} is mended.")
        for query in queries.by_name.values()
        if (missing := [name for name in query.custom if name not in built])
    ]


def _answer(query: Query, warehouse: Path, scratch: Path, memory_limit: str) -> Path:
    """Returns a database whose table `answer` has the query's rows."""
    result, memory = scratch / "result.duckdb", int(TypeAdapter(ByteSize).validate_python(memory_limit))
    config = {
        "memory_limit": f"{memory}B",
        # Each thread takes memory that DuckDB does not count.
        "threads": min(4, os.cpu_count() or 1),
        "async_threads": 4,
        "temp_directory": str(scratch / "spill"),
        "max_temp_directory_size": f"{_MOST_GIB_ON_DISK}GiB",
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
    }
    set_up = f"""
        attach {quote_text(warehouse)} as finops (type duckdb, read_only);
        attach {quote_text(result)} as result;
        use finops; set search_path = '{f"main,{CUSTOM}" if query.custom else "main"}';
        set timezone = 'UTC'; set enable_progress_bar = false; set errors_as_json = true;
        set python_enable_replacements = false; set enable_external_access = false; set lock_configuration = true
    """
    order = {"sql": query.sql, "config": config, "set_up": set_up, "seconds": MOST_SECONDS, "most_rows": MOST_ROWS}
    order |= {"most_memory": memory * 3 // 2 + _MEMORY_BESIDE_DUCKDB, "most_bytes": _MOST_GIB_ON_DISK * 2**30}
    command = [sys.executable, "-P", str(Path(__file__).with_name("sandbox.py"))]
    ended = subprocess.run(command, input=json.dumps(order).encode(), capture_output=True, check=False)
    if ended.returncode:
        raise _failure(UserQuery(query.sql), ended, memory_limit)
    return result


def _failure(query: UserQuery, ended: subprocess.CompletedProcess[bytes], memory_limit: str) -> QueryError:
    if ended.returncode == -signal.SIGALRM:
        return QueryError(query.line_at(), f"the query was stopped after {MOST_SECONDS} seconds. {_SMALLER}")
    last = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    if not last.startswith("{"):
        cause = last or f"code {ended.returncode}"
        return QueryError(query.line_at(), f"the query's process died ({cause}), as when memory runs out. {_SMALLER}")
    failure = json.loads(last)
    said = " ".join(failure["said"].split()).rstrip(".")[:500]
    if failure["kind"] in ("OutOfMemoryException", "MemoryError") or "bad_alloc" in said:
        room = f"memory_limit ({memory_limit}) and {_MOST_GIB_ON_DISK} GiB of disk"
        problem = f"the query needs more than {room}. {_SMALLER}"
    elif failure["kind"] == "PermissionException":
        problem = "a query cannot read or write files. Put the rows in a query of their own, with `values`."
    else:
        problem = f"{said}{'' if said.endswith(('?', '!')) else '.'} Mend the query; `finops query` lets you try it."
    return QueryError(query.line_at(failure["place"]), problem)


def _keep(engine: Engine, draft: Path, name: str, query: Query, result: Path) -> int:
    execute, table = engine.connection.execute, f"warehouse.{CUSTOM}.{quote_name(name)}"
    line = UserQuery(query.sql).line_at()
    execute(f"attach {quote_text(result)} as result (read_only)")
    try:
        if (rows := int(engine.value("select count(*) from result.answer"))) > MOST_ROWS:
            raise QueryError(line, f"the query gives over {MOST_ROWS:,} rows. Sum or filter them.")
        answer, values = engine.connection.sql("from result.answer"), []
        for column, kind in zip(answer.columns, answer.types, strict=True):
            if not (stored := stored_type(kind)):
                problem = f"{column} is a {kind}, which DuckDB 1.0 cannot read. Cast it, as to JSON or VARCHAR."
                raise QueryError(line, problem)
            value = quote_name(column)
            values.append(value if stored == kind else f"cast({value} as {stored}) as {value}")
        with editing(engine, draft):
            execute(f"create schema if not exists warehouse.{CUSTOM}")
            execute(f"create table {table} as select {', '.join(values)} from result.answer")
            execute(f"comment on table {table} is {quote_text(query.description) if query.description else 'null'}")
    finally:
        execute("detach result")
    return rows
