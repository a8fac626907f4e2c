"""Writes the synthetic workspace."""

import gzip
from datetime import date
from pathlib import Path
from random import Random

import msgspec

from finops.common.days import days_between, midnight, month_of, month_span
from finops.common.errors import ConfigError
from finops.config.register import register_text
from finops.demo import sources
from finops.demo.cluster_state import state_series
from finops.demo.engines import Engines
from finops.demo.estate import FIRST_DAY, HOUR, LAST_DAY, NODES, RENTED_NODES, pods
from finops.starter.workspace import DAGSTER_FILES, write_files
from finops.store.atomic import remove

_encoder = msgspec.json.Encoder()


def write_demo(root: Path, seed: int) -> None:
    """An earlier demo is overwritten only if nobody has edited it."""
    register = register_text(("mad1", node.name, node.node_class, "madrid", node.in_service, None) for node in NODES)
    files = {
        "finops.yaml": Path(__file__).with_name("finops.yaml").read_text("utf-8"),
        "pricing/hardware.yaml": Path(__file__).with_name("hardware.yaml").read_text("utf-8"),
        "pricing/nodes.csv": register,
        "sql/cost_per_used_gpu_hour.sql": Path(__file__).with_name("cost_per_used_gpu_hour.sql").read_text("utf-8"),
        **DAGSTER_FILES,
    }
    for name, text in files.items():
        if (root / name).exists() and (root / name).read_text("utf-8", errors="replace") != text:
            raise ConfigError(
                f"The demo would overwrite {root / name}. Name a new folder, or use `finops run` on this one."
            )
    if (root / "finops.yaml").exists():
        # An earlier demo has closed its month, which another seed would only correct.
        for folder in ("data", "focus_exports", "inputs"):
            remove(root / folder)
    write_files(root, files)
    _write_inputs(root / "inputs", Random(seed))


def _write_inputs(folder: Path, random: Random) -> None:
    every_pod = pods(random)
    exporters = sources.Exporter(NODES, random), sources.Exporter(RENTED_NODES, Random(0))
    engines = Engines(every_pod)
    for day in days_between(FIRST_DAY, LAST_DAY):
        start = int(midnight(day).timestamp())
        end = start + 24 * HOUR
        hours, running = range(start, end, HOUR), [pod for pod in every_pod if pod.start < end and pod.end > start]
        sets = [sources.allocation_set(running, hour) for hour in hours]
        _save(folder / f"opencost/{day}/allocation.json.gz", [{"code": 200, "data": sets}])
        for number, hour in enumerate(hours):
            _save(folder / f"opencost/{day}/assets-{number:02}.json.gz", [{"code": 200, "data": sources.assets(hour)}])
        series = [one for exporter in exporters for one in exporter.series(running, start, end)]
        requests = [row for hour in hours for row in sources.spend_rows(random, hour)]
        series += [*state_series(every_pod, start, end), *engines.series(requests, start, end)]
        matrix = {"resultType": "matrix", "result": series}
        _save(folder / f"prometheus/{day}.json.gz", [{"status": "success", "data": matrix}])
        _save(folder / f"litellm/{day}.jsonl.gz", requests)
        _save(folder / f"openai/{day}.json.gz", [sources.cost_reply(start, requests)])
        write_files(folder, {f"lustre/{day}.csv": sources.quota_report((day - FIRST_DAY).days)})


def write_late_log(root: Path, seed: int) -> date:
    """Adds calls to the external model on the month's last day, and returns that day. The vendor bills them too."""
    day = month_span(month_of(FIRST_DAY))[1]
    start = int(midnight(day).timestamp())
    late = list(sources.spend_rows(Random(-seed - 1), start + 11 * HOUR, [sources.LATE_BATCH]))
    earlier = msgspec.json.Decoder().decode_lines(
        gzip.decompress((root / f"inputs/litellm/{day}.jsonl.gz").read_bytes())
    )
    _save(root / f"inputs/litellm/{day}.late.jsonl.gz", late)
    _save(root / f"inputs/openai/{day}.json.gz", [sources.cost_reply(start, earlier + late)])
    return day


def _save(path: Path, documents: list[sources.Json]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(_encoder.encode_lines(documents), compresslevel=1, mtime=0))
