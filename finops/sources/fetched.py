"""What a reader hands to the ingest stage."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.parquet as pq

from finops.engine.database import Engine, scan
from finops.store.inputs import SCHEMAS


@dataclass(frozen=True)
class Fetched:
    """The rows themselves are in the engine, as `fetched_<dataset>`."""

    has_day: bool
    """Whether the source showed anything of the day."""
    notes: dict[str, object] = field(default_factory=dict)
    """Stored with the rows."""
    has_remarks: bool = False
    """Whether the notes say something even though the source lacks the day."""


def provide_fetched(engine: Engine, dataset: str, tables: Iterable[pa.Table]) -> int:
    """Defines `fetched_<dataset>` without holding a whole day in memory. Returns its number of rows."""
    path, rows = engine.scratch / f"{dataset}.parquet", 0
    plain = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
    with path.open("wb") as file, pq.ParquetWriter(file, SCHEMAS[dataset], **plain) as writer:
        for table in tables:
            if table.num_rows:
                writer.write_table(table)
                rows += table.num_rows
    engine.provide_view(f"fetched_{dataset}", f"select * from {scan([path])}")
    return rows
