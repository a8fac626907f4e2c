"""Boils a day of kube-state-metrics and cAdvisor down to one entry for each series and hour."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache

import polars as pl
import pyarrow as pa

from finops.sources.prometheus.kube_series import KubeSeries, Summary
from finops.sources.prometheus.samples import HOUR_MS, Span, parsed, to_ms
from finops.store.datasets import SCHEMAS

_ENTRY = pl.Schema({"series": pl.UInt32, "first_ms": pl.Int64, "last_ms": pl.Int64, "readings": pl.Float64})
_ENTRIES_AT_ONCE = 200_000
_PAIR = re.compile(rb'\[\s*(\d{1,10}(?:\.\d+)?)\s*,\s*("(\d+(?:\.\d+)?)")')
_TIME, _READING = pl.col("times_ms"), pl.col("readings")
_SUMMARIES = {
    "last": _READING.last(),
    "mean": _READING.mean(),
    "rate": pl.col("increase").sum() * 1000 / (_TIME.last() - _TIME.first()),
}


class KubeDay:
    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}
        self._rules: list[KubeSeries] = []
        self._entries = [_ENTRY.to_frame()]

    def number(self, rule: KubeSeries, labels: dict[str, str]) -> int:
        return self._number(rule, (rule.metric, rule.stored_labels(labels)))

    def _number(self, rule: KubeSeries, name: tuple[str, str]) -> int:
        number = self._numbers.setdefault(name, len(self._rules))
        if number == len(self._rules):
            self._rules.append(rule)
        return number

    def add_raw(self, series: Iterable[tuple[int, bytes]], start: datetime, end: datetime, place: str) -> Span:
        """Returns the times that the samples cover, inside the window or not."""
        span, window = Span(), (to_ms(start), to_ms(end))
        steady = array("d")
        changing: dict[tuple[Summary, bool], list[tuple[int, bytes]]] = defaultdict(list)
        for number, text in series:
            rule = self._rules[number]
            if (found := steady_hour(text, rule.summary)) and window[0] <= found[0] and found[1] < window[1]:
                steady.extend((number, *found))
            else:
                changing[rule.summary, rule.is_timed].append((number, text))
        values = pl.Series(pa.Array.from_buffers(pa.float64(), len(steady), [None, pa.py_buffer(steady)]))
        entries = pl.DataFrame({name: values.gather_every(4, at) for at, name in enumerate(_ENTRY)}).cast(_ENTRY)
        self._entries.append(entries)
        span.add(entries["first_ms"], entries["last_ms"])
        for (summary, is_timed), texts in changing.items():
            # A server sums up whole hours.
            since, until = window if is_timed else (window[0] // HOUR_MS * HOUR_MS, -(-window[1] // HOUR_MS) * HOUR_MS)
            for numbers, samples in parsed(texts, place):
                span.add(samples["times_ms"])
                self._add(numbers, _summed_up(samples.filter(_TIME.is_between(since, until, closed="left")), summary))
        return span

    def add_hourly(self, series: Iterable[tuple[int, bytes]], place: str) -> None:
        """Each sample sums up the hour that ends with it."""
        for numbers, samples in parsed(series, place):
            inside = _TIME - HOUR_MS // 2
            self._add(numbers, samples.select("series", "readings", first_ms=inside, last_ms=inside))

    def heartbeats(self) -> pl.Series:
        """Returns the times at which a node was reported."""
        nodes = [number for number, rule in enumerate(self._rules) if rule.summary == "samples"]
        return pl.concat(self._entries).filter(pl.col("series").is_in(nodes))["first_ms"]

    def add_first_hour(self, other: "KubeDay") -> None:
        """Adds the first hour in which the other day has a node."""
        if len(beats := other.heartbeats()):
            entries = pl.concat(other._entries).filter(pl.col("first_ms") // HOUR_MS == beats.sort()[0] // HOUR_MS)
            self._add(list(map(self._number, other._rules, other._numbers)), entries)

    def _add(self, numbers: list[int], entries: pl.DataFrame) -> None:
        numbered = pl.Series(numbers, dtype=pl.UInt32).gather(entries["series"])
        self._entries.append(entries.with_columns(series=numbered).select(_ENTRY.names()))

    def tables(self) -> Iterator[pa.Table]:
        """Yields the rows of the dataset `kube`."""
        schema, entries = SCHEMAS["kube"], pl.concat(self._entries)
        rows = [
            (*name, rule.summary, rule.is_timed, rule.keeps_zeros)
            for name, rule in zip(self._numbers, self._rules, strict=True)
        ]
        columns = ["metric", "labels", "summary", "is_timed", "keeps_zeros"]
        described = pl.DataFrame(rows, schema=columns, orient="row").with_row_index("series")
        sizes = entries["series"].value_counts().sort("series")
        for batch in sizes.with_columns(batch=pl.col("count").cum_sum() // _ENTRIES_AT_ONCE).partition_by("batch"):
            first, last = batch["series"][0], batch["series"][-1]
            part, own = described[first : last + 1], entries.filter(pl.col("series").is_between(first, last))
            lists = _joined(own.join(part.drop("metric", "labels"), on="series"))
            yield lists.join(part, on="series").select(schema.names).to_arrow().cast(schema)


def _joined(entries: pl.DataFrame) -> pl.DataFrame:
    """Returns each series' entries as lists, with the copies and pieces of an hour as one."""
    first, last, is_timed = pl.col("first_ms"), pl.col("last_ms"), pl.col("is_timed")
    hour, summary = first // HOUR_MS * HOUR_MS, pl.col("summary")
    slots = (
        entries.with_columns(pl.when(_READING.is_between(0, 1e18)).then(_READING))
        .select(
            "series",
            "readings",
            "keeps_zeros",
            first_ms=pl.when(is_timed).then(first).otherwise(hour),
            last_ms=pl.when(is_timed).then(last).otherwise(hour),
            slot=pl.when(summary == "samples").then(first).otherwise(hour),
            is_last=summary == "last",
            weight=pl.when(_READING.is_not_null()).then(last - first + 1),
        )
        .with_columns(weighted=_READING * pl.col("weight"))
        .group_by("series", "slot")
        .agg(first.min(), last.max(), pl.first("keeps_zeros", "is_last"), _READING.max(), pl.sum("weight", "weighted"))
    )
    # Servers add in another order, which must not show in what is stored.
    mean = (pl.col("weighted") / pl.col("weight")).round_sig_figs(12).fill_nan(None)
    return (
        slots.with_columns(readings=pl.when("is_last").then(_READING).otherwise(mean))
        .filter(pl.col("keeps_zeros") | (_READING > 0))
        .sort("series", "slot")
        .group_by("series", maintain_order=True)
        .agg("first_ms", "last_ms", "readings")
    )


@lru_cache(maxsize=16)
def steady_hour(text: bytes, summary: Summary) -> tuple[int, int, float] | None:
    """Returns the first and last time and the value, if the ends of the text tell them, so that it needs no parsing.

    This second path nearly halves the CPU time of reading the series of benchmarks/kube_estate.py.
    """
    if summary == "samples":
        return None
    first, last = _PAIR.match(text, text.find(b"[", 1)), _PAIR.match(text, text.rfind(b"["))
    if not (first and last):
        return None
    first_ms, last_ms = round(float(first[1]) * 1000), round(float(last[1]) * 1000)
    if first_ms > last_ms or first_ms // HOUR_MS != last_ms // HOUR_MS:
        return None
    if summary == "mean" and (first[2] != last[2] or text.count(last[2]) != text.count(b"[") - 1):
        return None
    if summary == "rate":
        increase, leading = float(last[3]) - float(first[3]), first[2][:2]
        # A counter that had restarted would have passed through other leading digits on its way back up.
        if first_ms == last_ms or increase < 0 or text.count(leading) != text.count(b"[") - 1:
            return None
        return first_ms, last_ms, increase * 1000 / (last_ms - first_ms)
    return first_ms, last_ms, float(last[3])


def _summed_up(samples: pl.DataFrame, summary: Summary) -> pl.DataFrame:
    if summary == "samples":
        return samples.select("series", "readings", first_ms=_TIME, last_ms=_TIME)
    samples = samples.filter(_READING.is_finite())
    hour = pl.col("series").cast(pl.Int64) * 2**32 + _TIME // HOUR_MS
    samples = samples.with_columns(hour=hour.set_sorted())
    if summary == "rate":
        # A counter that falls has restarted from zero.
        step = pl.when(_READING.diff() < 0).then(_READING).otherwise(_READING.diff())
        samples = samples.with_columns(increase=pl.when(pl.col("hour").diff() == 0).then(step))
    return samples.group_by("hour").agg(
        pl.first("series"), first_ms=_TIME.first(), last_ms=_TIME.last(), readings=_SUMMARIES[summary]
    )
