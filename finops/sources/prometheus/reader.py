"""Reads one day of one cluster, from the server or from saved files. The usage stage integrates the samples."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pyarrow as pa

from finops.common.days import DAY, HOUR, midnight
from finops.common.progress import counted
from finops.config.sources import Cluster
from finops.config.workspace import Workspace
from finops.engine.database import Engine
from finops.sources.fetched import Fetched, ReadWindow, provide_fetched
from finops.sources.files import FileIndex, find_files
from finops.sources.prometheus.answer import Series, labels_of, not_raw, read_file
from finops.sources.prometheus.api import NARROWEST, Api, Patterns, open_api, place_of
from finops.sources.prometheus.engine_series import BUCKETS, ends_of
from finops.sources.prometheus.gpu_series import gpu_series, stored_labels
from finops.sources.prometheus.kube_day import KubeDay
from finops.sources.prometheus.kube_series import KUBE_SERIES, POD_SERIES, KubeSeries
from finops.sources.prometheus.samples import Span, by_hour, parsed, thinned, to_ms, within
from finops.sources.prometheus.states import STATE_SERIES, Name, States

MARGIN = timedelta(minutes=10)
"""This much is kept on both sides of a day, for the readings and counter steps that cross midnight."""
WIDEST_WINDOW = ReadWindow(days_after=1, margin=DAY + HOUR)
"""A day that ends in a gap reads the next day too."""
_TIMED_POD_METRICS = [f"pods:{rule.metric}" for rule in POD_SERIES if rule.is_timed]
_FUNCTIONS = {"last": "last_over_time", "mean": "avg_over_time"}


class _Uses(NamedTuple):
    """A series has a name if its samples are stored, a number if it is summed up, and a `state` if it is one."""

    name: Name | None = None
    number: int | None = None
    state: Name | None = None
    is_bucket: bool = False


def has_holdings(cluster: Cluster, day: date) -> bool:
    return cluster.pod_source(day) == "prometheus"


def fetch(engine: Engine, workspace: Workspace, cluster: Cluster, day: date, index: FileIndex) -> Fetched:
    reader = DayReader(workspace, cluster, day)
    rows = provide_fetched(engine, "sample", reader.read(index))
    engine.provide_arrow("fetched_state", reader.states.table())
    read_window = ReadWindow(margin=HOUR)
    if has_holdings(cluster, day):
        if reader.ends_in_a_gap:
            # The first hour after the gap shows which pods held on through it.
            later, read_window = DayReader(workspace, cluster, day + DAY), WIDEST_WINDOW
            deque(later.read(index), maxlen=0)
            reader.kube.add_first_hour(later.kube)
        rows = provide_fetched(engine, "kube", reader.kube.tables())
    return Fetched(has_day=rows > 0, read_window=read_window)


def reaches_back(workspace: Workspace, cluster: Cluster, day: date) -> bool:
    assert cluster.prometheus
    noon = midnight(day) + 12 * HOUR
    nodes = [rule.patterns for rule in KUBE_SERIES if rule.summary == "samples"]
    with open_api(workspace, cluster.prometheus, place_of(cluster)) as api:
        wanted = nodes if has_holdings(cluster, day) else gpu_series(cluster.prometheus)
        return any(series for patterns in wanted for series, _, _ in api.raw(patterns, noon, noon + NARROWEST))


class DayReader:
    def __init__(self, workspace: Workspace, cluster: Cluster, day: date) -> None:
        assert cluster.prometheus
        self.kube, self.states = KubeDay(), States()
        """They are filled while `read` goes on."""
        self._workspace, self._cluster, self._source, self._day = workspace, cluster, cluster.prometheus, day
        self._start, self._end = midnight(day) - MARGIN, midnight(day) + DAY + MARGIN
        self._gpu_series = gpu_series(self._source)
        self._kube_series = KUBE_SERIES if has_holdings(cluster, day) else []
        self._pod_series = POD_SERIES if cluster.pod_source(day) == "opencost" else []
        self._state_series = STATE_SERIES if cluster.pod_source(day) else []
        self._by_metric: dict[str, tuple[list[KubeSeries], list[Patterns]]] = {}
        self._uses: dict[bytes, _Uses] = {}

    @property
    def ends_in_a_gap(self) -> bool:
        beats = self.kube.heartbeats()
        return not beats.is_empty() and not (beats >= to_ms(midnight(self._day) + DAY - MARGIN)).any()

    def read(self, index: FileIndex) -> Iterator[pa.Table]:
        """Yields the rows of the dataset `sample`."""
        if self._source.url:
            with open_api(self._workspace, self._source, place_of(self._cluster)) as api:
                yield from self._read_server(api, index.hours_of(self._day))
        else:
            for path in counted(find_files(self._workspace, self._source.files, self._day), "files of Prometheus"):
                if index.may_hold(path, midnight(self._day) - HOUR, midnight(self._day) + DAY + HOUR):
                    yield from self._read_file(path, index)
            index.save()
        self._uses.clear()

    def _read_server(self, api: Api, hours: list[datetime]) -> Iterator[pa.Table]:
        if not hours:
            return
        edges = [hours[0] - MARGIN, *(hour + HOUR for hour in hours)]
        if edges[-1] + MARGIN == self._end:
            edges[-1] = self._end
        for window in counted(list(pairwise(edges)), "hours of Prometheus"):
            for patterns in self._gpu_series:
                for series, start, end in api.raw(patterns, *window):
                    yield from _samples(self._with_uses(series, api.place), start, end, api.place, Span())
            for rule in (rule for rule in self._kube_series if rule.is_timed):
                for series, start, end in api.raw(rule.patterns, *window):
                    self.kube.add_raw(_summed(self._with_uses(series, api.place)), start, end, api.place)
            for rule in (rule for rule in self._pod_series if rule.is_timed):
                for series, start, end in api.raw(rule.patterns, *window):
                    found = self._with_uses(series, api.place)
                    # The exporters' pods have been read with the GPUs' series.
                    others = ((uses, text) for uses, text in found if uses.name and uses.name[0] in _TIMED_POD_METRICS)
                    yield from _samples(others, start, end, api.place, Span())
            for rule in self._state_series:
                for series, start, end in api.raw(rule.patterns, *window):
                    self.states.add(_states(self._with_uses(series, api.place)), start, end, api.place, Span())
        for rule in (rule for rule in self._kube_series if not rule.is_timed):
            span = hours[0] - HOUR, midnight(self._day) + DAY + HOUR
            for series in api.hourly(_FUNCTIONS[rule.summary], rule.patterns, *span, with_zeros=rule.keeps_zeros):
                numbered = ((self.kube.number(rule, labels_of(labels, api.place)), text) for labels, text in series)
                self.kube.add_hourly(numbered, api.place)
        for rule in (rule for rule in self._pod_series if not rule.is_timed):
            yield from self._read_hourly(api, rule, hours[0], hours[-1] + HOUR)
        for series in api.on_the_hour({"__name__": BUCKETS}, hours[0], hours[-1] + HOUR):
            yield from _samples(self._with_uses(series, api.place), self._start, self._end, api.place, Span())

    def _read_hourly(self, api: Api, rule: KubeSeries, start: datetime, end: datetime) -> Iterator[pa.Table]:
        for series in api.hourly(_FUNCTIONS[rule.summary], rule.patterns, start, end, with_zeros=False):
            named = ((_pod_name(rule, labels_of(labels, api.place)), text) for labels, text in series)
            for names, samples in parsed(named, api.place):
                # A server may date an hour's figure at its end.
                yield by_hour(names, within(samples.with_columns(pl.col("times_ms") - 1), start, end))

    def _read_file(self, path: Path, index: FileIndex) -> Iterator[pa.Table]:
        series = self._with_uses(read_file(path), str(path))
        span = self.kube.add_raw(_summed(series), self._start, self._end, str(path)) if self._kube_series else Span()
        self.states.add(_states(series), self._start, self._end, str(path), span)
        yield from _samples(series, self._start, self._end, str(path), span)
        if span:
            index.record(path, *(datetime.fromtimestamp(ms / 1000, UTC) for ms in (min(span), max(span))))

    def _with_uses(self, series: list[Series], place: str) -> list[tuple[_Uses, bytes]]:
        found = []
        for labels, samples in series:
            if (uses := self._uses.get(labels)) is None:
                uses = self._uses[labels] = self._uses_of(labels_of(labels, place), place)
            found.append((uses, ends_of(samples) if uses.is_bucket else samples))
        return found

    def _uses_of(self, labels: dict[str, str], place: str) -> _Uses:
        if "__name__" not in labels:
            raise not_raw(place)
        # A server has applied the selector, and does not always repeat an external label in its answer.
        if self._source.files and any(labels.get(name, "") != value for name, value in self._source.selector.items()):
            return _Uses()
        metric = labels["__name__"]
        if state := next(
            (one for one in self._state_series if one.metric == metric and _fits(labels, one.where)), None
        ):
            return _Uses(state=(metric, state.stored_labels(labels)))
        if re.fullmatch(BUCKETS, metric):
            return _Uses((metric, stored_labels(metric, labels) or "{}"), is_bucket=True)
        if metric not in self._by_metric:
            self._by_metric[metric] = (
                [rule for rule in self._kube_series if rule.metric == metric],
                [patterns for patterns in self._gpu_series if re.fullmatch(patterns["__name__"], metric)],
            )
        rules, wanted = self._by_metric[metric]
        rule = next((one for one in rules if _fits(labels, one.where)), None)
        number = self.kube.number(rule, labels) if rule else None
        if not any(_fits(labels, patterns) for patterns in wanted):
            rule = next((one for one in self._pod_series if one.metric == metric and _fits(labels, one.where)), None)
            return _Uses(_pod_name(rule, labels) if rule else None, number)
        if (stored := stored_labels(metric, labels)) is None:
            return _Uses(number=number)
        return _Uses((metric, stored), number)


def _pod_name(rule: KubeSeries, labels: dict[str, str]) -> tuple[str, str]:
    return f"pods:{rule.metric}", rule.stored_labels(labels)


def _fits(labels: dict[str, str], patterns: Patterns) -> bool:
    return all(re.fullmatch(pattern, labels.get(name, "")) for name, pattern in patterns.items())


def _summed(series: Iterable[tuple[_Uses, bytes]]) -> list[tuple[int, bytes]]:
    return [(uses.number, text) for uses, text in series if uses.number is not None]


def _states(series: Iterable[tuple[_Uses, bytes]]) -> list[tuple[Name, bytes]]:
    return [(uses.state, text) for uses, text in series if uses.state]


def _samples(
    series: Iterable[tuple[_Uses, bytes]], start: datetime, end: datetime, place: str, span: Span
) -> Iterator[pa.Table]:
    for names, samples in parsed(((uses.name, text) for uses, text in series if uses.name), place):
        span.add(samples["times_ms"])
        few = [at for at, (name, _) in enumerate(names) if name in _TIMED_POD_METRICS or name.endswith("_bucket")]
        yield by_hour(names, thinned(within(samples, start, end), few))
