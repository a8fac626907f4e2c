"""Reads a file of the OpenCost Parquet exporter, which has flattened the allocation rows into columns."""

import io
import json
from collections.abc import Sequence
from pathlib import Path

import polars as pl
import pyarrow as pa

from finops.common.errors import SourceError
from finops.sources.files import cut_off
from finops.sources.gpu_annotations import RECEIVED, is_size
from finops.sources.opencost.api import HOURLY_ROWS_CURE, other_clusters
from finops.store.datasets import SCHEMAS

_TEXTS = {
    "node": "properties.node",
    "namespace": "properties.namespace",
    "pod": "properties.pod",
    "container": "properties.container",
    "controller": "properties.controller",
    "controller_kind": "properties.controllerKind",
}
_TIMES = {
    "hour": "window.start",
    "until": "window.end",
    "started_at": "running_start_time",
    "ended_at": "running_end_time",
}
_NUMBERS = {
    "minutes": "running_minutes",
    "cpu_core_hours": "cpuCoreHours",
    "cpu_request_cores": "cpuCoreRequestAverage",
    "cpu_usage_cores": "cpuCoreUsageAverage",
    "ram_byte_hours": "ramByteHours",
    "ram_request_bytes": "ramByteRequestAverage",
    "ram_usage_bytes": "ramByteUsageAverage",
    "gpu_hours": "gpuHours",
}
_REQUIRED = ("window.start", "window.end", "properties.node", "properties.pod", "cpuCoreHours", "ramByteHours")


def read_export(path: Path, content: bytes, clusters: Sequence[str]) -> pa.Table:
    try:
        frame = pl.read_parquet(io.BytesIO(content))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise cut_off(path) from None
    columns = _Columns(frame.columns)
    if missing := [name for name in _REQUIRED if "" not in columns.under(name)]:
        raise SourceError(f"{path} has no column {missing[0]}, so it cannot be priced per node. {HOURLY_ROWS_CURE}")
    try:
        rows = frame.select(
            *(columns.text(source).alias(name) for name, source in _TEXTS.items()),
            *(_time(columns.text(source)).alias(name) for name, source in _TIMES.items()),
            *(columns.text(source).cast(pl.Float64).fill_nan(None).alias(name) for name, source in _NUMBERS.items()),
            name=columns.text("name"),
            cluster=columns.text("properties.cluster"),
            is_gpu_shared=columns.text("gpuAllocation.isGPUShared") == "true",
            volumes=columns.volumes(),
            labels=columns.labels("properties.labels.", "label."),
            namespace_labels=columns.labels("properties.namespaceLabels.", "namespaceLabels."),
            gpu_annotations=columns.gpu_annotations(),
        )
    except pl.exceptions.PolarsError:
        raise SourceError(f"{path} has a time or a quantity that cannot be read. Export the day again.") from None
    is_container = pl.all_horizontal(pl.col("namespace", "pod", "container").is_not_null())
    is_special = pl.col("name").str.contains("__idle__$|__unmounted__").fill_null(False)
    is_others = pl.col("cluster").is_in(other_clusters(clusters, set(rows["cluster"].unique()))).fill_null(False)
    rows = rows.filter((is_container | ~is_special) & ~is_others)
    is_hour = (pl.col("hour") == pl.col("hour").dt.truncate("1h")) & (
        pl.col("until") == pl.col("hour").dt.offset_by("1h")
    )
    if not rows.select((is_container & is_hour.fill_null(False)).all()).item():
        raise SourceError(f"{path} does not hold one row per container and hour. {HOURLY_ROWS_CURE}")
    schema = SCHEMAS["container"]
    return rows.select(schema.names).to_arrow().cast(schema)


def _time(text: pl.Expr) -> pl.Expr:
    return text.str.to_datetime("%+", time_unit="us", time_zone="UTC").dt.replace_time_zone(None)


def _member(key: str, value: pl.Expr) -> pl.Expr:
    return pl.when(value.is_not_null()).then(pl.struct(value.alias(key)).struct.json_encode().str.slice(1).str.head(-1))


def _json_object(members: Sequence[pl.Expr]) -> pl.Expr:
    return "{" + pl.concat_str(members, separator=",", ignore_nulls=True) + "}" if members else pl.lit("null")


class _Columns:
    """Finds columns by their dotted names. The exporter's separator is a setting."""

    def __init__(self, names: list[str]) -> None:
        starts = [name for name in names if name.startswith("window") and name.endswith("start")]
        self._separator = starts[0].removeprefix("window").removesuffix("start") if starts else "."
        self._names = names

    def under(self, *prefixes: str) -> dict[str, pl.Expr]:
        """Returns the columns that start with a prefix as text, by the rest of their names."""
        return {
            name.removeprefix(spelling): pl.nth(position).cast(pl.String)
            for prefix in prefixes
            for spelling in (prefix.replace(".", self._separator), prefix)
            for position, name in enumerate(self._names)
            if name.startswith(spelling)
        }

    def text(self, dotted: str) -> pl.Expr:
        return self.under(dotted).get("", pl.lit(None, pl.String)).replace("", None)

    def labels(self, *prefixes: str) -> pl.Expr:
        return _json_object([_member(key, value) for key, value in sorted(self.under(*prefixes).items())])

    def gpu_annotations(self) -> pl.Expr:
        found = self.under("properties.annotations.")
        kept = {key: value.replace("", None) for key, value in found.items() if is_size(key)}
        if RECEIVED in found:
            kept[RECEIVED] = pl.when(found[RECEIVED] == "Fraction").then(found[RECEIVED])
        members = [_member(key, value) for key, value in sorted(kept.items())]
        return _json_object(members).replace("{}", None) if members else pl.lit(None, pl.String)

    def volumes(self) -> pl.Expr:
        suffix = f"{self._separator}byteHours"
        members = [
            json.dumps(key.removesuffix(suffix)) + ':{"byteHours":' + value.replace("NaN", None) + "}"
            for key, value in self.under("pvs.").items()
            if key.endswith(suffix)
        ]
        return _json_object(members)
