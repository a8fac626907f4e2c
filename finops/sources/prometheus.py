"""Raw samples from Prometheus and its relatives. Nothing is averaged here: the usage stage integrates them."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import msgspec
import polars as pl
import pyarrow as pa

from finops.common.days import DAY, HOUR, finished_hours, midnight
from finops.common.errors import SourceError
from finops.config.sources import Cluster, Prometheus
from finops.config.workspace import Workspace
from finops.engine.database import Engine
from finops.sources.fetched import Fetched, provide_fetched
from finops.sources.files import FileIndex, decode_file, find_files, text_blocks, whole
from finops.sources.http import RequestError, Server
from finops.store.inputs import SCHEMAS

MARGIN = timedelta(minutes=10)
"""Kept on both sides of a day, for the readings and counter steps that cross midnight."""
_BATCH_BYTES = 32 * 2**20
_NARROWEST = timedelta(minutes=5)

_METRICS = (
    "DCGM_FI_PROF_(GR_ENGINE|PIPE_TENSOR|DRAM)_ACTIVE",
    "DCGM_FI_PROF_(GR_ENGINE|TENSOR|DRAM)_UTIL_RATIO",
    "DCGM_FI_DEV_GPU_UTIL(_RATIO)?",
    "DCGM_FI_DEV_(POWER_USAGE|BOARD_POWER_WATTS|TOTAL_ENERGY_CONSUMPTION|GPU_ENERGY_JOULES_TOTAL)",
    "DCGM_FI_DEV_FB_(USED|FREE)(_BYTES)?",
    "kueue_cluster_queue_(nominal_quota|resource_usage)",
    "vllm:(prompt_tokens|prompt_tokens_cached|generation_tokens)_total",
)
_FLAVOUR_PARAMS = {
    "prometheus": {},
    "victoriametrics": {"deny_partial_response": "1", "nocache": "1"},
    "thanos": {"partial_response": "false", "dedup": "true", "max_source_resolution": "0s"},
    "mimir": {},
}
_TENANT_HEADERS = {"thanos": "THANOS-TENANT", "mimir": "X-Scope-OrgID"}


class _Series(msgspec.Struct, gc=False):
    metric: dict[str, str]
    values: msgspec.Raw = msgspec.Raw(b"[]")


class _Data(msgspec.Struct, rename="camel"):
    result_type: str
    result: list[_Series] | None = None


class _Response(msgspec.Struct, rename="camel"):
    status: str
    data: _Data | None = None
    error_type: str = ""
    warnings: list[str] | None = None
    is_partial: bool = False


_decode = msgspec.json.Decoder(_Response).decode


def place_of(cluster: Cluster) -> str:
    return f"Prometheus of cluster {cluster.name}"


def _wanted(source: Prometheus) -> list[dict[str, str]]:
    """Label patterns of the series that are stored."""
    return [
        {"__name__": "|".join(_METRICS)},
        {"__name__": "kube_pod_container_resource_requests", "resource": "nvidia_com_.*"},
        {"__name__": "kube_pod_info", "pod": source.exporter_pods},
    ]


def fetch(engine: Engine, workspace: Workspace, cluster: Cluster, day: date, index: FileIndex) -> Fetched:
    assert cluster.prometheus
    rows = provide_fetched(engine, "sample", read_day(workspace, cluster, cluster.prometheus, day, index))
    return Fetched(has_day=rows > 0)


def reaches_back(workspace: Workspace, cluster: Cluster, day: date) -> bool:
    assert cluster.prometheus
    noon = midnight(day) + 12 * HOUR
    return bool(list(read_server(workspace, cluster, cluster.prometheus, [noon, noon + _NARROWEST])))


def read_day(
    workspace: Workspace, cluster: Cluster, source: Prometheus, day: date, index: FileIndex
) -> Iterator[pa.Table]:
    """Tables in the stored schema, with one row per series and hour."""
    start, end = midnight(day) - MARGIN, midnight(day) + DAY + MARGIN
    if source.url:
        edges = [start, *(hour + HOUR for hour in finished_hours(day))]
        if edges[-1] + MARGIN == end:
            edges[-1] = end
        yield from read_server(workspace, cluster, source, edges)
        return
    for path in find_files(workspace, source.files, day):
        if index.may_hold(path, start, end):
            yield from _read_file(path, source, start, end, index)
    index.save()


def read_server(
    workspace: Workspace, cluster: Cluster, source: Prometheus, edges: list[datetime]
) -> Iterator[pa.Table]:
    headers = {_TENANT_HEADERS[source.flavour]: source.tenant} if source.tenant else {}
    advice = "Mimir also needs `tenant`." if source.flavour == "mimir" and not source.tenant else ""
    with Server(workspace, source, place_of(cluster), quotes_errors=True, headers=headers, key_advice=advice) as server:
        for start, end in pairwise(edges):
            for patterns in _wanted(source):
                matchers = [f"{label}=~{json.dumps(pattern)}" for label, pattern in patterns.items()]
                matchers += [f"{label}={json.dumps(value)}" for label, value in source.selector.items()]
                yield from _query(server, source, "{" + ",".join(matchers) + "}", start, end)


def _query(server: Server, source: Prometheus, selector: str, start: datetime, end: datetime) -> Iterator[pa.Table]:
    # Servers differ on whether a range includes its left end, so ask for a second more and cut it here.
    query = f"{selector}[{int((end - start).total_seconds()) + 1}s]"
    params: dict[str, str | int] = {"query": query, "time": int(end.timestamp()), **_FLAVOUR_PARAMS[source.flavour]}
    try:
        response = server.get("/api/v1/query", params, _decode)
    except RequestError as refusal:
        is_too_much = refusal.status == 422 or (refusal.status == 503 and "timeout" in refusal.body)
        if not is_too_much or end - start <= _NARROWEST:
            raise
        middle = start + timedelta(seconds=(end - start).total_seconds() // 2)
        yield from _query(server, source, selector, start, middle)
        yield from _query(server, source, selector, middle, end)
        return
    place = f"{server.place}: {source.url}"
    # The server applied the selector; an external label is not always repeated in its answer.
    for labels, samples in _unpack(_checked(response, place), source, {}, place):
        yield _by_hour(labels, samples, start, end)


def _read_file(path: Path, source: Prometheus, start: datetime, end: datetime, index: FileIndex) -> Iterator[pa.Table]:
    response = decode_file(path, whole(path, text_blocks(path)), _decode, "a matrix from Prometheus's query API")
    ends: list[int] = []
    for labels, samples in _unpack(_checked(response, str(path)), source, source.selector, str(path)):
        ends += samples.select(first=pl.min("times_ms"), last=pl.max("times_ms")).row(0)
        yield _by_hour(labels, samples, start, end)
    if ends:
        index.record(path, *(datetime.fromtimestamp(ms / 1000, UTC) for ms in (min(ends), max(ends))))


def _checked(response: _Response, place: str) -> list[_Series]:
    if response.status != "success" or response.data is None:
        raise SourceError(
            f"{place} gave an error ({response.error_type[:40]}) instead of samples. Fetch the day again."
        )
    if response.warnings or response.is_partial:
        said = " ".join((response.warnings or ["isPartial"])[0].split())[:200]
        raise SourceError(f"{place} gave a partial answer ({said}). Fetch the day again when all its stores are up.")
    series = response.data.result or []
    if response.data.result_type != "matrix" or any("__name__" not in one.metric for one in series):
        raise SourceError(f"{place} holds no raw samples. Query a bare range, such as DCGM_FI_DEV_GPU_UTIL[1h].")
    return series


def _unpack(
    series: list[_Series], source: Prometheus, selector: dict[str, str], place: str
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Batches of series, and of their samples."""
    wanted = [[(label, re.compile(pattern)) for label, pattern in patterns.items()] for patterns in _wanted(source)]
    batch: list[_Series] = []
    size = 0
    for one in series:
        is_wanted = any(all(rule.fullmatch(one.metric.get(label, "")) for label, rule in rules) for rules in wanted)
        is_selected = all(one.metric.get(label, "") == value for label, value in selector.items())
        if is_wanted and is_selected and b"[" in (text := bytes(one.values))[1:]:
            batch.append(one)
            size += len(text)
        if size > _BATCH_BYTES:
            yield _parse(batch, place)
            batch, size = [], 0
    if batch:
        yield _parse(batch, place)


def _parse(batch: list[_Series], place: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    labels = pl.DataFrame(
        {
            "metric": [one.metric.pop("__name__") for one in batch],
            "labels": [msgspec.json.encode(one.metric, order="sorted").decode() for one in batch],
        }
    ).with_row_index("series")
    try:
        texts = pl.Series("pair", [bytes(one.values) for one in batch]).cast(pl.String)
        if texts.str.contains_any([" ", "\n", "\t"]).any():
            texts = texts.str.replace_all(r"\s+", "")
        pair = pl.col("pair").str.split_exact(",", 1).struct
        samples = (
            texts.str.strip_chars("[]")
            .str.split("],[")
            .to_frame()
            .with_row_index("series")
            .explode("pair")
            .select(
                "series",
                times_ms=(pair[0].cast(pl.Float64) * 1000).round().cast(pl.Int64),
                readings=pair[1].str.strip_chars('"').cast(pl.Float64),
            )
        )
        if not samples.select(pl.col("times_ms").is_between(0, 10**13).all()).item():
            raise ValueError("not Unix seconds")
    except (pl.exceptions.PolarsError, ValueError):
        raise SourceError(f"{place} holds samples that are not [seconds, number] pairs. Fetch the day again.") from None
    return labels, samples


def _by_hour(labels: pl.DataFrame, samples: pl.DataFrame, start: datetime, end: datetime) -> pa.Table:
    time = pl.col("times_ms")
    if samples.select(((time.diff() < 0) & (pl.col("series").diff() == 0)).any()).item():
        samples = samples.sort("series", "times_ms")
    schema = SCHEMAS["sample"]
    return (
        samples.filter(time.is_between(int(start.timestamp() * 1000), int(end.timestamp() * 1000), closed="left"))
        .group_by("series", hour=(time // 3_600_000 * 3_600_000).cast(pl.Datetime("ms")), maintain_order=True)
        .agg("times_ms", "readings")
        .join(labels, on="series", maintain_order="left")
        .select(schema.names)
        .to_arrow()
        .cast(schema)
    )
