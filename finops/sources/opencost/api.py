"""Reads OpenCost's and Kubecost's /allocation and /assets, one UTC hour at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from finops.common.days import DAY, HOUR, iso_time, midnight
from finops.common.errors import SourceError
from finops.common.progress import counted
from finops.config.sources import Cluster
from finops.config.workspace import Workspace
from finops.sources.files import decode_file
from finops.sources.gpu_annotations import gpu_annotations
from finops.sources.http import Server
from finops.store.datasets import SCHEMAS

HOURLY_ROWS_CURE = "Ask for whole UTC hours, with step=1h and without aggregate or accumulate."
_NO_JSON = msgspec.Raw(b"null")


class _Window(msgspec.Struct, gc=False):
    start: datetime | None = None
    end: datetime | None = None


class _Properties(msgspec.Struct, rename="camel", gc=False):
    name: str | None = None
    cluster: str | None = None
    node: str | None = None
    namespace: str | None = None
    pod: str | None = None
    container: str | None = None
    controller: str | None = None
    controller_kind: str | None = None
    labels: msgspec.Raw = _NO_JSON
    namespace_labels: msgspec.Raw = _NO_JSON
    annotations: msgspec.Raw = _NO_JSON


class _GpuAllocation(msgspec.Struct, gc=False):
    is_shared: bool | None = msgspec.field(default=None, name="isGPUShared")


class _Row(msgspec.Struct, rename="camel", gc=False):
    """A row is an allocation, or an asset if it has a `type`. OpenCost's money is never read."""

    window: _Window
    properties: _Properties | None = None
    type: str | None = None
    start: datetime | None = None
    end: datetime | None = None
    minutes: float | None = None
    cpu_cores: float | None = None
    cpu_core_hours: float | None = None
    cpu_core_request_average: float | None = None
    cpu_core_usage_average: float | None = None
    ram_bytes: float | None = None
    ram_byte_hours: float | None = None
    ram_byte_request_average: float | None = None
    ram_byte_usage_average: float | None = None
    gpu_count: float | None = None
    gpu_hours: float | None = None
    gpu_allocation: _GpuAllocation | None = None
    pvs: msgspec.Raw = _NO_JSON
    labels: msgspec.Raw = _NO_JSON
    storage_class: str | None = None
    volume_name: str | None = None


class _Response(msgspec.Struct):
    data: list[dict[str, _Row | None] | None] | dict[str, _Row | None] | None
    code: int = 200
    message: str = ""


_decode = msgspec.json.Decoder(_Response).decode


@dataclass(frozen=True)
class Answer:
    """An answer has its rows in the stored schemas."""

    containers: pa.Table
    assets: pa.Table

    def hours(self) -> list[datetime]:
        found = [hour for table in (self.containers, self.assets) for hour in table["hour"].unique().to_pylist()]
        return [hour.replace(tzinfo=UTC) for hour in found]

    def on(self, day: date) -> "Answer":
        if all(hour.date() == day for hour in self.hours()):
            return self
        start = midnight(day).replace(tzinfo=None)
        is_on_day = (pc.field("hour") >= start) & (pc.field("hour") < start + DAY)
        return Answer(self.containers.filter(is_on_day), self.assets.filter(is_on_day))


def place_of(cluster: Cluster) -> str:
    return f"OpenCost of cluster {cluster.name}"


def read_server(workspace: Workspace, cluster: Cluster, hours: list[datetime]) -> Iterator[Answer]:
    source = cluster.opencost
    assert source
    is_kubecost = source.flavour == "kubecost"
    prefix = "/model" if is_kubecost and not str(source.url).endswith("/model") else ""
    allocation_params = {"idle": "false", "accumulate": "false"} if is_kubecost else {"resolution": "1m"}
    with Server(workspace, source, place_of(cluster), quotes_errors=True) as server:
        for hour in counted(hours, "hours of OpenCost"):
            window = {"window": f"{iso_time(hour)},{iso_time(hour + HOUR)}"}
            for path, params in (("/allocation", window | allocation_params), ("/assets", window)):
                place = f"{server.place}: {source.url}{prefix}{path} for {iso_time(hour)}"
                response = server.get(prefix + path, params, _decode)
                # Past its hourly retention, 49 hours by default, Kubecost answers with the whole day.
                if is_kubecost and any(_is_wider(row.window, hour) for _, row in _rows(response)):
                    continue
                answer = _tabulate(response, place, cluster_names(workspace, cluster))
                if any(other != hour for other in answer.hours()):
                    raise SourceError(
                        f"{place} answered for another hour. Check for a cache or a UTC offset before it."
                    )
                yield answer


def read_response(path: Path, content: bytes, clusters: Sequence[str]) -> Answer:
    response = decode_file(path, content, _decode, "a response of OpenCost's /allocation or /assets")
    return _tabulate(response, str(path), clusters)


def cluster_names(workspace: Workspace, cluster: Cluster) -> list[str]:
    """This cluster's name comes first."""
    return [cluster.name, *(one.name for one in workspace.settings.clusters if one.name != cluster.name)]


def other_clusters(clusters: Sequence[str], answered: set[str | None]) -> Sequence[str]:
    """One Kubecost can answer for several clusters. Its names are believed only if they include the one asked for."""
    return clusters[1:] if answered.intersection(clusters[:1]) else []


def _rows(response: _Response) -> Iterator[tuple[str, _Row]]:
    sets = response.data if isinstance(response.data, list) else [response.data]
    return ((name, row) for rows in sets if rows for name, row in rows.items() if row is not None)


def _is_wider(window: _Window, hour: datetime) -> bool:
    start, end = window.start, window.end
    return bool(start and end and start.tzinfo and end.tzinfo and start <= hour < end and end - start > HOUR)


def _tabulate(response: _Response, place: str, clusters: Sequence[str]) -> Answer:
    if response.code != 200:
        said = " ".join(response.message.split())[:200]
        raise SourceError(
            f"{place} is an error from OpenCost ({response.code}: {said}). Mend that, and fetch it again."
        )
    containers, assets = [], []
    others = other_clusters(clusters, {row.properties.cluster for _, row in _rows(response) if row.properties})
    for name, row in _rows(response):
        if name.rpartition("/")[2] == "__idle__" or (row.properties and row.properties.cluster in others):
            continue
        hour, properties = _whole_hour(row.window, place), row.properties or _Properties()
        if row.type is None:
            if not (properties.namespace and properties.pod and properties.container):
                if "__unmounted__" in name:
                    continue
                raise SourceError(
                    f"{place}: the row '{name[:80]}' is an aggregate, not a container. {HOURLY_ROWS_CURE}"
                )
            containers.append(_container(hour, row, properties))
        elif row.type in ("Node", "Disk"):
            assets.append(_asset(hour, row, properties))
    try:
        return Answer(_table("container", containers), _table("asset", assets))
    except pa.ArrowInvalid:
        raise SourceError(f"{place} holds labels that are not UTF-8. Save it again.") from None


def _whole_hour(window: _Window, place: str) -> datetime:
    start, end = window.start, window.end
    if not (start and end and start.tzinfo and end.tzinfo) or end - start != HOUR or start.timestamp() % 3600:
        raise SourceError(f"{place}: the window {start} to {end} is not one whole UTC hour. {HOURLY_ROWS_CURE}")
    return start


def _container(hour: datetime, row: _Row, properties: _Properties) -> tuple[object, ...]:
    return (
        hour,
        properties.node or None,
        properties.namespace,
        properties.pod,
        properties.container,
        properties.controller or None,
        properties.controller_kind,
        row.start,
        row.end,
        row.minutes,
        row.cpu_core_hours,
        row.cpu_core_request_average,
        row.cpu_core_usage_average,
        row.ram_byte_hours,
        row.ram_byte_request_average,
        row.ram_byte_usage_average,
        row.gpu_hours,
        row.gpu_allocation and row.gpu_allocation.is_shared,
        bytes(row.pvs),
        bytes(properties.labels),
        bytes(properties.namespace_labels),
        None if properties.annotations is _NO_JSON else _gpu_annotations(bytes(properties.annotations)),
    )


def _gpu_annotations(text: bytes) -> bytes | None:
    """Annotations can be long, and few pods have any of these."""
    if b"gpu" not in text or not isinstance(annotations := msgspec.json.decode(text.decode(errors="replace")), dict):
        return None
    kept = gpu_annotations(annotations)
    return msgspec.json.encode(kept) if kept else None


def _asset(hour: datetime, row: _Row, properties: _Properties) -> tuple[object, ...]:
    name = row.volume_name or properties.name
    capacity = row.cpu_cores, row.ram_bytes, row.gpu_count
    return hour, row.type, name, row.minutes, *capacity, row.storage_class, bytes(row.labels)


def _table(dataset: str, rows: list[tuple[object, ...]]) -> pa.Table:
    schema = SCHEMAS[dataset]
    return pa.table(list(zip(*rows, strict=True)), schema=schema) if rows else schema.empty_table()
