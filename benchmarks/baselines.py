"""What a large night is compared with: `python -m benchmarks.baselines floor|usual DAY_FOLDER`."""

import gc
import json
import sys
import time
from pathlib import Path

import msgspec


class Properties(msgspec.Struct, rename="camel", gc=False):
    node: str | None = None
    namespace: str | None = None
    pod: str | None = None
    container: str | None = None
    controller: str | None = None
    labels: dict[str, str] = {}


class Allocation(msgspec.Struct, rename="camel", gc=False):
    properties: Properties
    start: str = ""
    minutes: float = 0
    cpu_core_hours: float = 0
    cpu_core_usage_average: float = 0
    ram_byte_hours: float = 0
    ram_byte_usage_average: float = 0
    gpu_hours: float = 0


class Allocations(msgspec.Struct):
    data: list[dict[str, Allocation]] | dict[str, Allocation]


class Series(msgspec.Struct, gc=False):
    metric: dict[str, str]
    values: list[tuple[float, str]]


class Matrix(msgspec.Struct):
    result: list[Series]


class Samples(msgspec.Struct):
    data: Matrix


def floor(folder: Path) -> None:
    """Only decodes the files, and prints the seconds. Imports and garbage collection are left out."""
    import duckdb

    gc.disable()
    started = time.perf_counter()
    for source, shape in {"opencost": Allocations, "prometheus": Samples}.items():
        for path in (folder / source).iterdir():
            msgspec.json.decode(path.read_bytes(), type=shape)
    # Given one column and not told that lines are records, DuckDB first infers a schema from each file.
    options = "format = 'newline_delimited', records = true, ignore_errors = true, columns = {prompt_tokens: bigint}"
    duckdb.sql(f"select sum(prompt_tokens) from read_json('{folder}/litellm/*', {options})").fetchall()
    print(time.perf_counter() - started)


def usual(folder: Path) -> None:
    """Sums by team with pandas, a file at a time. It prices nothing and keeps nothing."""
    import pandas as pd

    held, busy, tokens = [], [], []
    for path in (folder / "opencost").glob("allocation-*"):
        rows = pd.json_normalize([row for rows in json.loads(path.read_bytes())["data"] for row in rows.values()])
        keys = ["properties.labels.team", "properties.namespace", "properties.node"]
        held.append(rows.groupby(keys)[["cpuCoreHours", "ramByteHours", "gpuHours"]].sum())
    for path in (folder / "prometheus").iterdir():
        series = json.loads(path.read_bytes())["data"]["result"]
        meta = [["metric", "__name__"], ["metric", "exported_pod"]]
        rows = pd.json_normalize(series, "values", meta, errors="ignore")
        busy.append(rows[1].astype(float).groupby([rows["metric.__name__"], rows["metric.exported_pod"]]).mean())
    for path in (folder / "litellm").iterdir():
        rows = pd.read_json(path, lines=True).drop_duplicates("request_id")
        rows = rows.join(pd.json_normalize(rows["metadata"].tolist()).set_index(rows.index))
        counted = rows[(rows["status"] == "success") & (rows["cache_hit"] != "True")]
        tokens.append(
            counted.groupby(["user_api_key_team_alias", "model_id"])[
                ["prompt_tokens", "completion_tokens", "spend"]
            ].sum()
        )
    print([len(pd.concat(parts).groupby(level=[0, 1]).sum()) for parts in (held, busy, tokens)])


if __name__ == "__main__":
    {"floor": floor, "usual": usual}[sys.argv[1]](Path(sys.argv[2]))
