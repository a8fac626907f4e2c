"""Lists the series that say what state a node or a queue is in, and keeps only when each had which value."""

from collections.abc import Iterable
from datetime import datetime

import polars as pl
import pyarrow as pa

from finops.sources.prometheus.kube_day import steady_hour
from finops.sources.prometheus.kube_series import KubeSeries
from finops.sources.prometheus.samples import HOUR_MS, Span, parsed, to_ms, within
from finops.store.datasets import SCHEMAS

_OUT_OF_SERVICE = "node.kubernetes.io/(not-ready|unreachable|unschedulable|out-of-service)"
_LEADER = {"replica_role": "leader|standalone|"}

STATE_SERIES = [
    KubeSeries("kube_node_status_condition", ("node", "status"), where={"condition": "Ready"}),
    KubeSeries("kube_node_spec_unschedulable", ("node",)),
    # Other taints also set healthy nodes aside for some use.
    KubeSeries("kube_node_spec_taint", ("node", "key"), where={"key": _OUT_OF_SERVICE}),
    KubeSeries("kube_node_status_allocatable", ("node", "resource"), where={"resource": ".+_.+", "unit": "integer|"}),
    KubeSeries("kube_pod_status_reason", ("namespace", "pod", "uid"), where={"reason": "SchedulingGated"}),
    KubeSeries("kube_job_status_failed", ("namespace", "job_name"), where={"reason": "DeadlineExceeded"}),
    KubeSeries("kueue_cluster_queue_resource_pending", ("cluster_queue", "resource"), where=_LEADER),
    KubeSeries("kueue_pending_workloads", ("cluster_queue", "status"), where=_LEADER),
    KubeSeries("volcano_queue_pod_group_pending_count", ("queue_name",)),
]

_ONLY_WHEN_SET = ("kube_pod_status_reason", "kube_job_status_failed")
"""Some versions give every pod or job a 0 of these."""
_LONGEST_PAUSE_MS = 600_000
_COLUMNS = pl.DataFrame(SCHEMAS["state"].empty_table()).schema

Name = tuple[str, str]
"""It has a series' metric and its stored labels."""


class States:
    def __init__(self) -> None:
        self._stretches = [_COLUMNS.to_frame()]

    def add(self, series: Iterable[tuple[Name, bytes]], start: datetime, end: datetime, place: str, span: Span) -> None:
        steady, changing = [], []
        for name, text in series:
            if (found := steady_hour(text, "mean")) and to_ms(start) <= found[0] and found[1] < to_ms(end):
                steady.append((*name, found[0], found[1], text.count(b"[") - 1, found[2]))
                span += found[:2]
            else:
                changing.append((name, text))
        self._stretches.append(pl.DataFrame(steady, _COLUMNS, orient="row"))
        for names, samples in parsed(changing, place):
            span.add(samples["times_ms"])
            labels = pl.DataFrame(names, ["metric", "labels"], orient="row").with_row_index("series")
            stretches = _stretches(within(samples, start, end)).join(labels, on="series")
            self._stretches.append(stretches.select(_COLUMNS.names()).cast(_COLUMNS))

    def table(self) -> pa.Table:
        is_kept = (pl.col("reading") > 0) | ~pl.col("metric").is_in(_ONLY_WHEN_SET)
        return pl.concat(self._stretches).filter(is_kept).to_arrow().cast(SCHEMAS["state"])


def _stretches(samples: pl.DataFrame) -> pl.DataFrame:
    """A stretch ends with its hour, at another value, or where the series has no samples for a while."""
    time = pl.col("times_ms")
    pause = (time.diff() > _LONGEST_PAUSE_MS).fill_null(value=False).cum_sum()
    stretch = pl.struct("series", "readings", hour=time // HOUR_MS, pause=pause).rle_id()
    return (
        samples.filter(pl.col("readings").is_between(0, 1e15))
        .group_by(stretch=stretch)
        .agg(
            pl.first("series"), first_ms=time.min(), last_ms=time.max(), samples=pl.len(), reading=pl.first("readings")
        )
    )
