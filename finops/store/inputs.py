"""Stores the inputs as one Parquet file per dataset, source and day. Everything else is made from them."""

import logging
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import duckdb
import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from finops.common.errors import SourceError, UpstreamChangedError
from finops.common.failures import is_interrupted_query
from finops.common.progress import watched
from finops.engine.database import Engine, open_engine, scan
from finops.store.atomic import locked, read_notes, replacing, write_atomically
from finops.store.datasets import MERGE_ONLY, OPTIONAL_COLUMNS, SCHEMAS
from finops.store.digests import checksum
from finops.store.erased.fetches import ErasedNames, refuse_while_erasing
from finops.store.erased.rows import erase_parquet
from finops.store.masks import KEYED_NOTE

_log = logging.getLogger(__name__)

HOURS_NOTE = "finished_hours"
"""This note says how many hours of its day were over when an input was last fetched."""


@dataclass(frozen=True)
class Stored:
    rows: int
    checksum: str
    digest: str
    """This stands for the rows in any order, so that fetching the same again rebuilds nothing.

    It comes from DuckDB's `hash()`, which is fast and may change in any version. So only caches may keep it.
    """
    notes: dict[str, str]

    @property
    def has_day(self) -> bool:
        """This is false if the file only records why a source that may be quiet was taken to lack the day."""
        return self.notes.get("is_present") != "False"


@dataclass(frozen=True)
class Partition:
    """A partition is one dataset of one source on one day."""

    data_dir: Path
    dataset: str
    source: str
    day: date

    @classmethod
    def named(cls, data_dir: Path, name: str) -> "Partition":
        dataset, source, day = name.split("/")
        return cls(data_dir, dataset, source, date.fromisoformat(day))

    @cached_property
    def path(self) -> Path:
        return self.data_dir / "inputs" / self.dataset / self.source / f"{self.day}.parquet"

    @property
    def name(self) -> str:
        return f"{self.dataset}/{self.source}/{self.day}"

    @cached_property
    def cache(self) -> Path:
        return self.data_dir / "cache" / "inputs" / f"{self.name}.json"

    @property
    def discard_mark(self) -> Path:
        """This file exists if the input was discarded on purpose, and so is not lost."""
        return self.path.with_suffix(".discarded")

    @property
    def _sums(self) -> Path:
        return self.path.with_suffix(".sha256")

    def _versions(self) -> dict[str, int]:
        """Returns the rows of each version, by checksum. All are kept, so that a file from a backup passes too."""
        return read_notes(self._sums, int)

    def record_version(self, file_checksum: str, rows: int) -> None:
        write_atomically(self._sums, msgspec.json.encode(self._versions() | {file_checksum: rows}))

    def columns(self) -> list[str]:
        with self.path.open("rb") as file:
            return list(pq.read_schema(file).names)

    def query(self) -> str:
        """Returns a query for its rows, with all columns of the dataset."""
        present = self.columns()
        lacking = [one for one in SCHEMAS[self.dataset] if one.name in OPTIONAL_COLUMNS and one.name not in present]
        columns = ["*", *(f"cast(null as {str(one.type).removesuffix('[us]')}) as {one.name}" for one in lacking)]
        return f"select {', '.join(columns)} from {scan([self.path])}"

    def stored(self, engine: Engine | None = None) -> Stored | None:
        """Describes the file. It is read, and checked, only if it has been touched since the last call."""
        while state := self.state():
            if known := read_notes(self.cache, Stored).get(state):
                return known
            with suppress(UpstreamChangedError):
                with unreplaced({self: state}):
                    found = self._describe(engine, self.check())
                self._remember(state, found)
                return found
        return None

    def state(self) -> str:
        """Returns a text that changes with the file and with DuckDB's version. It is empty if there is no file."""
        with suppress(FileNotFoundError):
            at = self.path.stat()
            return f"{at.st_size} {at.st_mtime_ns} {at.st_ctime_ns} {duckdb.__version__}"
        return ""

    def _remember(self, state: str, stored: Stored) -> None:
        write_atomically(self.cache, msgspec.json.encode({state: stored}), is_cache=True)

    def stored_unless_damaged(self) -> Stored | None:
        """Returns None for a damaged file too. Use it for another day, which is mended when that day is priced."""
        try:
            return self.stored()
        except DamagedInputError:
            return None

    def has_rows(self) -> bool:
        stored = self.stored()
        return stored is not None and stored.rows > 0

    def is_readable(self) -> bool:
        return self.stored_unless_damaged() is not None

    def _describe(self, engine: Engine | None, file_checksum: str) -> Stored:
        # A row is hashed twice. With a single hash, two rows could swap values without changing the sum.
        row = f"hash(hash({', '.join(name for name in SCHEMAS[self.dataset].names if name not in MERGE_ONLY)}))"
        with self.path.open("rb") as file, nullcontext(engine) if engine else open_engine() as reader:
            try:
                metadata = pq.read_metadata(file)
                notes = {key.decode(): value.decode() for key, value in (metadata.metadata or {}).items()}
                total = reader.value(f"select sum({row}) from ({self.query()})")
            except (pa.ArrowException, OSError, UnicodeDecodeError, duckdb.InvalidInputException):
                raise DamagedInputError(self) from None
            except duckdb.Error as error:
                # DuckDB has no class of its own for a page that it cannot decode.
                if "TProtocolException" in str(error):
                    raise DamagedInputError(self) from None
                raise
        return Stored(metadata.num_rows, file_checksum, f"{metadata.num_rows}/{total}", notes)

    def check(self) -> str:
        """Returns the file's checksum if that is on record. Without it, a flipped bit would pass for another figure."""
        # The file is read before the record, as a writer records its version before it renames the file.
        found, versions = checksum(self.path), self._versions()
        if versions and found not in versions:
            raise DamagedInputError(self)
        return found

    def lock(self) -> AbstractContextManager[None]:
        return locked(self.data_dir / "locks" / f"{self.dataset}-{self.source}.lock")

    def merge(self, engine: Engine, *, replace: bool, notes: dict[str, object] | None = None) -> None:
        """Joins the relation `fetched_<dataset>` to what is held. A fetch replaces a damaged file if it is as large."""
        with self.lock():
            refuse_while_erasing(self.data_dir, even_drafted=True)
            eraser = ErasedNames.of(self.data_dir).erase_fetched(engine, f"fetched_{self.dataset}", notes)
            for leftover in self.path.parent.glob(".*.draft"):
                leftover.unlink()
            is_damaged = False
            try:
                if held := None if replace else self.stored(engine):
                    self.check()
            except DamagedInputError:
                held, is_damaged = None, True
            if held:
                engine.provide_view(f"held_{self.dataset}", self.query())
            else:
                engine.provide_arrow(f"held_{self.dataset}", SCHEMAS[self.dataset].empty_table())
            engine.build(f"merged_{self.dataset}")
            query = f"select {', '.join(SCHEMAS[self.dataset].names)} from merged_{self.dataset}"
            with replacing(self.path) as draft, watched(lambda: f"storing {self.name}"):
                rows = engine.write(query, draft, (notes or {}) | {KEYED_NOTE: True}, bulk=True)
                # The notes are left, and any address in a column that is not masked.
                if eraser:
                    erase_parquet(engine, eraser, draft, draft, bulk=True)
                if is_damaged:
                    self._set_aside(rows)
                self.record_version(written := checksum(draft), rows)
            stored = held if held and held.checksum == written else self._describe(engine, written)
            self._remember(self.state(), stored)

    def _set_aside(self, rows_fetched: int) -> None:
        if rows_fetched < (rows_held := [1, *self._versions().values()][-1]):
            raise SourceError(
                f"{self.path} is damaged, and its source now has only {rows_fetched} of its {rows_held} rows. Restore "
                f"it from a backup, or take those with `finops run --from {self.day} --to {self.day} --replace-inputs`."
            )
        kept = shutil.copyfile(self.path, self.path.with_suffix(".damaged"))
        _log.warning(
            "%s was damaged, and has been fetched again. The damaged file is kept as %s.", self.path, kept.name
        )

    def discard(self) -> None:
        if self.path.exists():
            self.discard_mark.touch()
            self.path.unlink()


@contextmanager
def unchanged(digests: Mapping[Partition, str]) -> Iterator[None]:
    """Guards a read without the lock. It raises UpstreamChangedError unless the block has read exactly these rows."""
    with unreplaced({partition: partition.state() for partition in digests}):
        if any(getattr(partition.stored(), "digest", None) != digest for partition, digest in digests.items()):
            raise UpstreamChangedError
        yield


@contextmanager
def unreplaced(states: Mapping[Partition, str]) -> Iterator[None]:
    """Raises UpstreamChangedError unless the files still have these states when the block ends.

    DuckDB opens a file once for its footer, and again for its rows. If another run replaces the file in between, even
    with the same rows, neither a result nor an error can be trusted.
    """

    def check() -> None:
        if any(partition.state() != state for partition, state in states.items()):
            raise UpstreamChangedError

    try:
        yield
    except Exception as error:
        if not is_interrupted_query(error):
            check()
        raise
    check()


class DamagedInputError(SourceError):
    def __init__(self, partition: Partition) -> None:
        super().__init__(
            f"{partition.path} is damaged. A run without --offline fetches it again, if its source still has the day. "
            "Else restore it from a backup, or delete it."
        )
        self.partition = partition
