"""Stored inputs: one Parquet file per dataset, source and day. They are the record; all else is made from them."""

import uuid
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from finops.engine import Engine, scan
from finops.errors import FinopsError
from finops.store.atomic import locked, replacing

_TIME = pa.timestamp("us")
_TEXT = pa.string()
_NUMBER = pa.float64()

SCHEMAS = {
    "container": pa.schema(
        {
            "hour": _TIME,
            "node": _TEXT,
            "namespace": _TEXT,
            "pod": _TEXT,
            "container": _TEXT,
            "controller": _TEXT,
            "controller_kind": _TEXT,
            "started_at": _TIME,
            "ended_at": _TIME,
            "minutes": _NUMBER,
            "cpu_core_hours": _NUMBER,
            "cpu_request_cores": _NUMBER,
            "cpu_usage_cores": _NUMBER,
            "ram_byte_hours": _NUMBER,
            "ram_request_bytes": _NUMBER,
            "ram_usage_bytes": _NUMBER,
            "gpu_hours": _NUMBER,
            "is_gpu_shared": pa.bool_(),
            "volumes": _TEXT,
            "labels": _TEXT,
            "namespace_labels": _TEXT,
        }
    ),
    "asset": pa.schema(
        {
            "hour": _TIME,
            "kind": _TEXT,
            "name": _TEXT,
            "minutes": _NUMBER,
            "cpu_cores": _NUMBER,
            "ram_bytes": _NUMBER,
            "gpu_count": _NUMBER,
            "storage_class": _TEXT,
            "labels": _TEXT,
        }
    ),
    "sample": pa.schema(
        {
            "hour": _TIME,
            "metric": _TEXT,
            "labels": _TEXT,
            "times_ms": pa.list_(pa.int64()),
            "readings": pa.list_(_NUMBER),
        }
    ),
    "request": pa.schema(
        {
            "request_key": pa.uint64(),
            "started_at": _TIME,
            "outcome": _TEXT,
            "team_id": _TEXT,
            "team_alias": _TEXT,
            "tags": _TEXT,
            "model": _TEXT,
            "model_id": _TEXT,
            "api_base_host": _TEXT,
            "input_tokens": pa.int64(),
            "cached_tokens": pa.int64(),
            "output_tokens": pa.int64(),
            "reasoning_tokens": pa.int64(),
            "spend": _NUMBER,
        }
    ),
}


@dataclass(frozen=True)
class Stored:
    path: Path
    rows: int
    notes: dict[str, str]


@dataclass(frozen=True)
class Partition:
    """One dataset of one source on one day."""

    data_dir: Path
    dataset: str
    source: str
    day: date

    @property
    def path(self) -> Path:
        return self.data_dir / "inputs" / self.dataset / self.source / f"{self.day}.parquet"

    def damaged(self) -> FinopsError:
        return FinopsError(
            f"{self.path} is damaged. Restore it from a backup, or delete it and fetch the day again with "
            f"`finops run --from {self.day} --to {self.day}`."
        )

    def stored(self) -> Stored | None:
        try:
            with self.path.open("rb") as file:
                metadata = pq.read_metadata(file)
        except FileNotFoundError:
            return None
        except (pa.ArrowException, OSError):
            raise self.damaged() from None
        notes = {key.decode(): value.decode() for key, value in (metadata.metadata or {}).items()}
        return Stored(self.path, metadata.num_rows, notes)

    def merge(self, engine: Engine, *, replace: bool, notes: dict[str, object] | None = None) -> int:
        """Joins the relation `fetched_<dataset>` to what is held, and returns the rows now stored."""
        with locked(self.data_dir / "locks" / f"{self.dataset}-{self.source}.lock"):
            held = None if replace else self.stored()
            if held:
                engine.provide_view(f"held_{self.dataset}", f"select * from {scan([self.path])}")
            else:
                engine.provide_arrow(f"held_{self.dataset}", SCHEMAS[self.dataset].empty_table())
            columns = ", ".join(SCHEMAS[self.dataset].names)
            notes = (notes or {}) | {"revision": uuid.uuid4().hex}
            try:
                engine.build(f"merged_{self.dataset}")
                with replacing(self.path) as draft:
                    return engine.write(f"select {columns} from merged_{self.dataset}", draft, notes, bulk=True)
            except duckdb.Error:
                if held:
                    self.check()
                raise

    def check(self) -> None:
        """Reads every value, to tell a damaged file from another fault."""
        try:
            with self.path.open("rb") as file:
                for _ in pq.ParquetFile(file).iter_batches():
                    pass
        except (pa.ArrowException, OSError):
            raise self.damaged() from None

    @property
    def discard_mark(self) -> Path:
        """Tells what was discarded on purpose from what was lost."""
        return self.path.with_suffix(".discarded")

    @property
    def name(self) -> str:
        return f"{self.dataset}/{self.source}/{self.day}"

    def discard(self) -> None:
        if self.path.exists():
            self.discard_mark.touch()
        self.path.unlink(missing_ok=True)
