"""Declares what a reader hands to the ingest stage."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta

import pyarrow as pa
import pyarrow.parquet as pq

from finops.common.days import DAY, days_between
from finops.engine.database import Engine, scan
from finops.store.datasets import SCHEMAS

_LEAST_ROWS = 2048


@dataclass(frozen=True)
class ReadWindow:
    """Says how far beyond its day a fetch looks into saved files."""

    days_before: int = 0
    days_after: int = 0
    margin: timedelta = timedelta()
    """Records matter to the day for this long before it and after it."""

    def days(self, day: date) -> list[date]:
        """Returns the days for which the file patterns are filled in."""
        return days_between(day - DAY * self.days_before, day + DAY * self.days_after)


@dataclass(frozen=True)
class Fetched:
    """The rows themselves are in the engine, as `fetched_<dataset>`."""

    has_day: bool
    """It is true if the source showed anything of the day."""
    notes: dict[str, object] = field(default_factory=dict)
    """They are stored with the rows."""
    has_remarks: bool = False
    """It is true if there are rows or notes to keep even though the source lacks the day."""
    read_window: ReadWindow | None = None
    """A fetch sets it if it looked less far than its kind of source may."""


def provide_fetched(engine: Engine, dataset: str, tables: Iterable[pa.Table]) -> int:
    """Defines `fetched_<dataset>` without holding a whole day in memory. Returns its number of rows."""
    path, rows = engine.scratch / f"{dataset}.parquet", 0
    plain = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
    with path.open("wb") as file, pq.ParquetWriter(file, SCHEMAS[dataset], **plain) as writer:
        for table in _gathered(tables):
            writer.write_table(table)
            rows += table.num_rows
    engine.provide_view(f"fetched_{dataset}", f"select * from {scan([path])}")
    return rows


def _gathered(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Joins small tables, as each row group of a file costs time to write and to read, however few rows it has."""
    waiting: list[pa.Table] = []
    for table in tables:
        waiting += [table] if table.num_rows else []
        if sum(one.num_rows for one in waiting) >= _LEAST_ROWS:
            yield pa.concat_tables(waiting)
            waiting = []
    if waiting:
        yield pa.concat_tables(waiting)
