"""Turns the text of samples into columns."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TypeVar

import polars as pl
import pyarrow as pa

from finops.common.errors import SourceError
from finops.store.datasets import SCHEMAS

T = TypeVar("T")

HOUR_MS = 3_600_000
_BATCH_BYTES = 4 * 2**20
_PAIRS_TO_LINES = bytes.maketrans(b"]", b"\n")


def to_ms(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


class Span(list[int]):
    """A span collects times in milliseconds, among them the first and the last of a file."""

    def add(self, *times: pl.Series) -> None:
        for one in filter(len, times):
            self.extend(one.to_frame("at").select(first=pl.min("at"), last=pl.max("at")).row(0))


def parsed(series: Iterable[tuple[T, bytes]], place: str) -> Iterator[tuple[list[T], pl.DataFrame]]:
    """Yields batches of keys, and their samples in order of time. `series` is the position of a sample's key."""
    keys: list[T] = []
    texts: list[bytes] = []
    size = 0
    for key, text in series:
        if text.find(b"[", 1) > 0:
            keys.append(key)
            texts.append(text)
            size += len(text)
        if size > _BATCH_BYTES:
            yield keys, _parse(texts, place)
            keys, texts, size = [], [], 0
    if keys:
        yield keys, _parse(texts, place)


def _parse(texts: list[bytes], place: str) -> pl.DataFrame:
    # Without brackets and quotes the pairs are CSV. Only a series' first line has something before its first comma.
    numbered = b"".join(part for number, text in enumerate(texts) for part in (b"%d," % number, text[:-1]))
    lines = numbered.translate(_PAIRS_TO_LINES, b'[" \t\r\n')
    columns = {"series": pl.UInt32, "seconds": pl.Float64, "readings": pl.Float64}
    time = pl.col("times_ms")
    not_pairs = SourceError(f"{place} holds samples that are not [seconds, number] pairs. Fetch the day again.")
    try:
        samples = pl.read_csv(lines, has_header=False, schema=pl.Schema(columns), quote_char=None).select(
            pl.col("series").forward_fill(),
            times_ms=(pl.col("seconds") * 1000).round().cast(pl.Int64),
            readings="readings",
        )
    except pl.exceptions.PolarsError:
        raise not_pairs from None
    is_pair = time.is_between(0, 10**13) & pl.col("readings").is_not_null()
    if not samples.select(is_pair.all(ignore_nulls=False)).item():
        raise not_pairs
    if samples.select(((time.diff() < 0) & (pl.col("series").diff() == 0)).any()).item():
        return samples.sort("series", "times_ms")
    return samples


def within(samples: pl.DataFrame, start: datetime, end: datetime) -> pl.DataFrame:
    return samples.filter(pl.col("times_ms").is_between(to_ms(start), to_ms(end), closed="left"))


def thinned(samples: pl.DataFrame, series: list[int]) -> pl.DataFrame:
    """Keeps each hour's first two samples and its last of the given `series`, which show life and scrape interval."""
    hour = pl.col("series").cast(pl.Int64) * 2**32 + pl.col("times_ms") // HOUR_MS
    is_inner = hour.eq_missing(hour.shift(2)) & hour.eq_missing(hour.shift(-1))
    return samples.filter(~(pl.col("series").is_in(series) & is_inner)) if series else samples


def by_hour(names: list[tuple[str, str]], samples: pl.DataFrame) -> pa.Table:
    """Returns rows of the dataset `sample`, from each series' metric and labels."""
    schema = SCHEMAS["sample"]
    labels = pl.DataFrame(names, schema=["metric", "labels"], orient="row").with_row_index("series")
    hour = (pl.col("times_ms") // HOUR_MS * HOUR_MS).cast(pl.Datetime("ms"))
    return (
        samples.group_by("series", hour=hour, maintain_order=True)
        .agg("times_ms", "readings")
        .join(labels, on="series", maintain_order="left")
        .select(schema.names)
        .to_arrow()
        .cast(schema)
    )
