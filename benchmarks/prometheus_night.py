"""The large night from Prometheus alone, against the same night through OpenCost, in turn."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import duckdb

from benchmarks.kube_estate import write_raw_series
from benchmarks.large_estate import Size, write_day, write_workspace
from benchmarks.large_night import NIGHT, Run, folder_and_runs, median, run_days, show


@contextmanager
def recorded_server(day: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "benchmarks.recorded_prometheus", str(day)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def night(root: Path, prometheus: dict | None) -> tuple[Run, list]:
    """Returns each team's cost too. Without `prometheus`, holdings come from OpenCost."""
    write_workspace(root)
    if prometheus:
        settings = json.loads((root / "finops.yaml").read_text())
        settings["clusters"] = [{"name": "c1", "prometheus": prometheus}]
        (root / "finops.yaml").write_text(json.dumps(settings))
    for name in ("data", "focus_exports"):
        shutil.rmtree(root / name, ignore_errors=True)
    run = run_days(root, NIGHT, NIGHT)
    with duckdb.connect(root / "data/finops.duckdb", read_only=True) as warehouse:
        return run, warehouse.sql("select team, round(total_cost, 2) from team_cost order by team").fetchall()


def write_inputs(root: Path) -> None:
    day = root / f"in/{NIGHT}"
    if not day.exists():
        write_day(root, NIGHT, Size())
    if not (day / "kube").exists():
        show("Samples of kube-state-metrics and cAdvisor", f"{write_raw_series(day / 'kube', Size()):,}")


def gigabytes(folder: Path) -> str:
    return f"{sum(path.stat().st_size for path in folder.iterdir()) / 1e9:.1f} GB"


def main() -> None:
    arguments = folder_and_runs(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        root = (arguments.folder or Path(temporary)) / "night"
        day = root / f"in/{NIGHT}"
        # A run's peak memory is never reported as lower than that of the process that starts it.
        with ProcessPoolExecutor(1) as other:
            other.submit(write_inputs, root).result()
        with recorded_server(day) as url:
            sources = {
                "A large night through OpenCost": None,
                "From Prometheus alone, over HTTP": {"url": url},
                "From files with every raw sample": {"files": ["in/{date}/prometheus", "in/{date}/kube"]},
            }
            if not any((day / "answers").iterdir()):
                night(root, {"url": url})
            turns = [[night(root, source) for source in sources.values()] for _ in range(arguments.runs)]
        runs = [median([run for run, _ in column]) for column in zip(*turns, strict=True)]
        for name, run in zip(sources, runs, strict=True):
            show(name, run, f"{run.seconds / runs[0].seconds:.2f} × OpenCost's")
        show("The server's answers; the raw files", f"{gigabytes(day / 'answers')}; {gigabytes(day / 'kube')}")
        show("Each team's cost is the same", all(teams == turn[0][1] for turn in turns for _, teams in turn))


if __name__ == "__main__":
    main()
