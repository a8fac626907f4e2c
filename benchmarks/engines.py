"""What 64 replicas of vLLM with their histograms add to the large night, and whether a real server gives them."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from random import Random

import duckdb
import msgspec

from benchmarks.large_estate import Size, pods_of
from benchmarks.large_night import NIGHT, estate, folder_and_runs, median, run_days, show
from finops.common.days import midnight
from finops.config.workspace import Workspace
from finops.sources.files import FileIndex
from finops.sources.prometheus.reader import DayReader
from tests.support import servers

REPLICAS = 64
_TTFT = ".001 .005 .01 .02 .04 .06 .08 .1 .25 .5 .75 1 2.5 5 7.5 10 20 40 80 160 640 2560 inf"
_TPOT = ".01 .025 .05 .075 .1 .15 .2 .3 .4 .5 .75 1 2.5 5 7.5 10 20 40 80 inf"
_PER_REQUEST = {
    "prompt_tokens_total": 2000,
    "prompt_tokens_cached_total": 660,
    "generation_tokens_total": 300,
    "request_prefill_time_seconds_sum": 0.11,
    "request_decode_time_seconds_sum": 9.3,
    "request_prefill_kv_computed_tokens_sum": 1340,
    "request_generation_tokens_sum": 300,
}


def engine_series() -> Iterator[tuple[dict[str, str], list[str]]]:
    """Yields the labels and the day's values of each series that finops reads."""
    random, size = Random(1), Size()
    for pod in pods_of(size)[:REPLICAS]:
        arrivals = [random.randrange(60) for _ in range(86_400 // size.scrape_seconds)]
        served = list(accumulate(arrivals, initial=10**6))[:-1]
        counters: list[tuple[str, dict[str, str], float]] = [(name, {}, each) for name, each in _PER_REQUEST.items()]
        reasons = {"stop": 0.9, "length": 0.1, "abort": 0}
        counters += [("request_success_total", {"finished_reason": name}, share) for name, share in reasons.items()]
        for name, edges, usual, each in (
            ("time_to_first_token", _TTFT, 0.2, 1),
            ("inter_token_latency", _TPOT, 0.02, 300),
        ):
            for edge in map(float, edges.split()):
                below = each * (1 - 2 ** (-edge / usual))
                counters.append((f"{name}_seconds_bucket", {"le": str(edge).replace("inf", "+Inf")}, below))
        labels = {"namespace": pod["namespace"], "pod": pod["pod"], "model_name": pod["labels"]["model"], "engine": "0"}
        for name, own, each in counters:
            yield {"__name__": f"vllm:{name}", **labels, **own}, [str(int(count * each)) for count in served]
        gauges = {"num_requests_running": 1 / 3, "num_requests_waiting": 1 / 59, "kv_cache_usage_perc": 0}
        for name, each in gauges.items():
            values = [str(int(count * each) if each else count / 100) for count in arrivals]
            yield {"__name__": f"vllm:{name}", **labels}, values


def matrix(series: list[tuple[dict[str, str], list[str]]], hours: range) -> list[dict]:
    start, step = int(midnight(NIGHT).timestamp()), Size().scrape_seconds
    places = range(hours.start * 3600 // step, hours.stop * 3600 // step)
    return [
        {"metric": labels, "values": [(start + at * step, values[at]) for at in places]} for labels, values in series
    ]


def with_engines(plain: Path, root: Path) -> Path:
    """The night's files, and one more for each hour."""
    if not (root / "in").exists():
        shutil.copytree(plain / "in", root / "in", copy_function=os.link)
        series = list(engine_series())
        for hour in range(24):
            answer = {"resultType": "matrix", "result": matrix(series, range(hour, hour + 1))}
            path = root / f"in/{NIGHT}/prometheus/{hour}-engines.json"
            path.write_bytes(msgspec.json.encode({"status": "success", "data": answer}))
    settings = json.loads((estate(root, Size()) / "finops.yaml").read_text())
    for model in settings["models"]:
        model["target"] = {"ttft_ms": 1000, "tpot_ms": 100}
    (root / "finops.yaml").write_text(json.dumps(settings))
    return root


def from_a_server(root: Path, scratch: Path) -> None:
    """The servers have their default limits. A query that passed one would be refused, or asked again in halves."""
    series, workspace = matrix(list(engine_series()), range(24)), Workspace.open(root)
    for name, real in {"prometheus": servers.real_prometheus, "victoriametrics": servers.real_victoriametrics}.items():
        with real(series, scratch / name) as url:
            source = workspace.settings.clusters[0].prometheus.model_copy(
                update={"url": url, "files": [], "flavour": name}
            )
            cluster = workspace.settings.clusters[0].model_copy(update={"prometheus": source})
            started = time.perf_counter()
            rows = sum(len(table) for table in DayReader(workspace, cluster, NIGHT).read(FileIndex(scratch / "index")))
            seconds = time.perf_counter() - started
            show(f"Fetching them from {name}", f"{seconds:.1f} s", f"{rows:,} series-hours")


def main() -> None:
    arguments = folder_and_runs(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        folder, plain, full = arguments.folder or Path(temporary), [], []
        for _ in range(arguments.runs):
            plain.append(run_days(estate(folder / "night", Size()), NIGHT, NIGHT))
            full.append(run_days(with_engines(folder / "night", folder / "engines"), NIGHT, NIGHT))
        show("A large night", night := median(plain))
        with duckdb.connect(folder / "engines/data/finops.duckdb", read_only=True) as warehouse:
            [(judged,)] = warehouse.execute("select sum(replicas) from model_load where meets_target").fetchall()
        if judged != 24 * REPLICAS:
            raise SystemExit(f"Only {judged} hours of replicas were judged.")
        show(f"With {REPLICAS} replicas", median(full), f"{median(full).seconds / night.seconds:.2f} × that")
        from_a_server(folder / "engines", Path(temporary))


if __name__ == "__main__":
    main()
