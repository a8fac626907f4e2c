"""Passes records through the allow-list in `sql/1_ingest/`, and keeps what comes out."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from datetime import date
from pathlib import Path

import duckdb
import pyarrow as pa

from finops.common.days import DAY, midnight, today
from finops.common.progress import counted
from finops.config.sources import Gateway
from finops.engine.database import Engine, Rows, quote_paths, scan
from finops.sources.files import is_dated
from finops.sources.gateways.formats import Details, prepare_format
from finops.sources.gateways.records import RECORD_SCHEMA

_BATCH_BYTES = 64 * 2**20
LEAST_DIRECT_BYTES = 2**20
_NO_RECORDS = RECORD_SCHEMA.append(pa.field("file", pa.int32())).empty_table()
_UNLESS_FLAWED = "select * replace (if(fault is null, fault, error('flaw')) as fault) from log_request"
_FURTHEST_AHEAD = 31 * DAY
"""A record that is dated later than this comes from a wrong clock."""


class Staging:
    """The `worker` passes one batch through DuckDB while the caller reads the next."""

    def __init__(self, engine: Engine, gateway: Gateway, day: date, details: Details, worker: Executor) -> None:
        self._engine, self._worker = engine, worker
        self._passing: Future[None] | None = None
        self._is_litellm = gateway.format == "litellm"
        self._pending = [_NO_RECORDS]
        self._size = 0
        self._paths: list[Path] = []
        engine.provide_arrow("log_record", _NO_RECORDS)
        latest = midnight(max(day, today()) + _FURTHEST_AHEAD).replace(tzinfo=None)
        is_named = bool(gateway.files) and is_dated(gateway.files)
        engine.set_variables(fetch_day=day, latest_start=latest, files_are_named_for_day=is_named)
        prepare_format(engine, gateway, details)

    def add(self, records: pa.Table, file: int = 0) -> None:
        self._pending.append(records.append_column("file", pa.repeat(pa.scalar(file, pa.int32()), len(records))))
        self._size += records.nbytes
        if self._size >= _BATCH_BYTES:
            self._flush()

    def add_tidy_files(self, files: dict[int, Path]) -> set[int]:
        """Lets DuckDB read large files of flawless JSON Lines itself, which is faster. Returns their numbers.

        It can neither skip a bad line nor number it, so a file with any flaw is left to the caller.
        """
        files = {number: path for number, path in files.items() if self._is_litellm and _looks_tidy(path)}
        if not files or self._add_directly(files):
            return set(files)
        singly = counted(files.items() if len(files) > 1 else [], "files of a gateway")
        return {number for number, path in singly if self._add_directly({number: path})}

    def _add_directly(self, files: dict[int, Path]) -> bool:
        rows = f"""
            select {list(files)}[cast(file_index as integer) + 1] as file, cast(null as bigint) as line,
                true as is_record, *
            from read_json(
                {quote_paths(list(files.values()))}, format = 'newline_delimited', compression = 'uncompressed',
                hive_partitioning = false, columns = litellm_columns(litellm_metadata())
            )
        """
        try:
            self._engine.provide_view("litellm_row", rows)
            with self._engine.watched("a gateway's log"):
                self._write(_UNLESS_FLAWED)
        except (duckdb.InvalidInputException, duckdb.ConversionException, duckdb.IOException):
            return False
        finally:
            self._engine.provide_view("litellm_row", "select * from litellm_record")
        return True

    def _flush(self) -> None:
        # DuckDB gives each thread a batch, so one large batch would leave the others idle.
        batches = pa.concat_tables(self._pending).to_batches(max_chunksize=4096)
        self._wait()
        self._engine.provide_arrow("log_record", pa.Table.from_batches(batches, _NO_RECORDS.schema))
        self._passing = self._worker.submit(self._write, "select * from log_request")
        self._pending, self._size = [_NO_RECORDS], 0

    def _wait(self) -> None:
        if self._passing:
            self._passing.result()

    def _write(self, query: str) -> None:
        path = self._engine.scratch / f"requests-{len(self._paths)}.parquet"
        self._engine.write(query, path, bulk=True)
        self._paths.append(path)

    def finish(self) -> Rows:
        """Defines `fetched_request`, and returns a summary of each file."""
        self._wait()
        if self._size or not self._paths:
            self._flush()
            self._wait()
        self._engine.provide_view("staged_request", self.query())
        self._engine.build("fetched_request")
        return self._engine.read("log_file_summary")

    def query(self) -> str:
        """Returns a query of the staged records, which another engine can run while this one is open."""
        return f"select *, (cast(file_index as bigint) << 40) + file_row_number as row_id from {scan(self._paths)}"

    def tally(self, files: list[int], handed_over: Sequence[date] = ()) -> Rows:
        """Counts what is not stored of the day's own files, and what was guessed."""
        self._engine.set_variables(own_files=files, days_handed_over=list(handed_over))
        return self._engine.read("log_tally")


def _looks_tidy(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return path.stat().st_size >= LEAST_DIRECT_BYTES and file.read(2) == b'{"'
    except OSError:
        return False
