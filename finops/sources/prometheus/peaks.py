"""Asks a server how busy some cards were in earlier hours, which is far cheaper than reading those hours."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from finops.config.sources import Cluster
from finops.config.workspace import Workspace
from finops.sources.prometheus.answer import labels_of
from finops.sources.prometheus.api import open_api, place_of
from finops.sources.prometheus.gpu_series import stored_labels
from finops.sources.prometheus.samples import HOUR_MS, parsed


def hourly_peaks(
    workspace: Workspace, cluster: Cluster, metrics: Collection[str], start: datetime, end: datetime
) -> Iterator[dict[str, Any]]:
    """Yields rows of `earlier_peak`. Saved files cannot be asked, and give none."""
    if not (cluster.prometheus and cluster.prometheus.url):
        return
    with open_api(workspace, cluster.prometheus, place_of(cluster)) as api:
        for metric in sorted(metrics):
            for series in api.hourly("max_over_time", {"__name__": metric}, start, end, with_zeros=True):
                named = ((stored_labels(metric, labels_of(labels, api.place)), text) for labels, text in series)
                for labels, samples in parsed(named, api.place):
                    for number, at_ms, peak in samples.iter_rows():
                        # A server may date an hour's figure at its end.
                        hour = {"hour_ms": (at_ms - 1) // HOUR_MS * HOUR_MS, "peak": peak}
                        yield {"cluster": cluster.name, "metric": metric, "labels": labels[number], **hour}
