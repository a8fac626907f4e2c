"""The figures in docs/speed.md. Name some parts to run only those; all take about 40 minutes and 45 GB of disk."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import duckdb

from benchmarks.large_estate import Size, write_day, write_workspace
from finops.common.days import DAY, days_between

NIGHT = date(2026, 3, 31)
MONTH_BEFORE_NIGHT = days_between(NIGHT.replace(day=1), NIGHT - DAY)
YEAR_BEFORE = days_between(date(2025, 3, 1), date(2026, 2, 28))


@dataclass(frozen=True)
class Run:
    seconds: float
    gib: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gib:.2f} GiB"


def timed(*arguments: object) -> Run:
    os.sync()
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return Run(time.perf_counter() - started, usage.ru_maxrss / 2**20)


def median(runs: list[Run]) -> Run:
    return Run(sorted(run.seconds for run in runs)[len(runs) // 2], max(run.gib for run in runs))


def floor_of(files: Path) -> float:
    """The seconds of the fastest of three parses, so with the files in memory."""
    command = [sys.executable, "-m", "benchmarks.baselines", "floor", files]
    return min(float(subprocess.check_output(command)) for _ in range(3))


def run_days(root: Path, first: date, last: date, *flags: str) -> Run:
    return timed("finops", "run", "--workspace", root, "--from", first, "--to", last, *flags)


def estate(root: Path, size: Size, *, has_dimensions: bool = False) -> Path:
    """A workspace with one day of files, and nothing run."""
    write_workspace(root, has_dimensions=has_dimensions)
    if not (root / "in").exists():
        write_day(root, NIGHT, size)
    for name in ("data", "focus_exports"):
        shutil.rmtree(root / name, ignore_errors=True)
    return root


def fresh_night(root: Path, size: Size) -> Run:
    return run_days(estate(root, size), NIGHT, NIGHT)


def copy_inputs(source: Path, root: Path, days: list[date]) -> None:
    """Stores the night's inputs again under other dates, which spares writing terabytes of JSON."""
    times = {"container": ["hour", "started_at", "ended_at"], "request": ["started_at"]}
    for path in source.glob(f"data/inputs/*/*/{NIGHT}.parquet"):
        dataset = path.parent.parent.name
        for day in days:
            shift = (day - NIGHT).days
            moved = [f"{name} + to_days({shift}) as {name}" for name in times.get(dataset, ["hour"])]
            if dataset == "sample":
                moved.append(f"list_transform(times_ms, lambda ms: ms + {shift * 86_400_000}) as times_ms")
            if dataset == "container":
                moved += [
                    f"replace({name}, 'job-', 'job{-shift}-') as {name}" for name in ("pod", "controller", "labels")
                ]
            target = (root / path.relative_to(source)).with_stem(str(day))
            target.parent.mkdir(parents=True, exist_ok=True)
            options = "compression zstd, compression_level 1, kv_metadata {hours_seen: '24'}"
            duckdb.sql(f"copy (select * replace ({', '.join(moved)}) from '{path}') to '{target}' ({options})")


def next_night(root: Path) -> Run:
    """Takes the night out of what is stored and published, and runs it again."""
    for path in root.glob(f"data/inputs/*/*/{NIGHT}.parquet"):
        path.unlink()
    (root / f"data/inputs/days/{NIGHT}.json").unlink()
    (root / "data/finops.duckdb").unlink()
    for stage in ("usage", "facts"):
        shutil.rmtree(root / f"data/{stage}/{NIGHT}")
    run_days(root, NIGHT - DAY, NIGHT - DAY, "--offline")
    return run_days(root, NIGHT, NIGHT)


def show(measure: str, result: object, ratio: str = "") -> None:
    print(f"{measure:<44}{result!s:<42}{ratio}", flush=True)


def baselines(folder: Path, night: Run) -> None:
    files = folder / "night/in" / str(NIGHT)
    show("Input files", f"{sum(path.stat().st_size for path in files.glob('*/*')) / 1e9:.1f} GB")
    floor = median([timed("benchmarks.baselines", "floor", files) for _ in range(3)])
    show("Parse floor", floor, f"the night is {night.seconds / floor.seconds:.1f} × that")
    usual = timed("benchmarks.baselines", "usual", files)
    show("Usual script", usual, f"{usual.seconds / night.seconds:.1f} × the night")


def scale(folder: Path, night: Run) -> None:
    for name in ("requests", "containers"):
        run = fresh_night(folder / name, replace(Size(), **{name: 10 * getattr(Size(), name)}))
        show(f"Ten times the {name}", run, f"{run.seconds / night.seconds:.1f} × the night")
        shutil.rmtree(folder / name)


def history(folder: Path, night: Run) -> None:
    root = folder / "night"
    copy_inputs(root, root, MONTH_BEFORE_NIGHT)
    run_days(root, MONTH_BEFORE_NIGHT[0], NIGHT, "--offline")
    write_workspace(root, tariff=0.131)
    run = run_days(root, MONTH_BEFORE_NIGHT[0], NIGHT, "--offline")
    show("Re-pricing 31 large days", run, f"{run.seconds / night.seconds:.1f} × the night")
    show("A run in which nothing changed, offline", run_days(root, NIGHT, NIGHT, "--offline"))
    one_month = next_night(root)
    show("A night with one month", one_month)
    # One hour of every container gives as many rows in the tables as a whole day does.
    fresh_night(folder / "thin", Size(hours=1, requests=50_000, scrape_seconds=600))
    copy_inputs(folder / "thin", root, YEAR_BEFORE)
    run_days(root, YEAR_BEFORE[0], YEAR_BEFORE[-1], "--offline")
    run = next_night(root)
    show("A night with 13 months", run, f"{run.seconds / one_month.seconds:.2f} × with one month")
    show("A run in which nothing changed, with 13 months", run_days(root, NIGHT, NIGHT, "--offline"))
    query = "select team, date_trunc('month', day), sum(total_cost) from team_cost group by all"
    run = median([timed("finops", "query", "--workspace", root, query) for _ in range(3)])
    show("13 months by team, with `finops query`", run)


PARTS = {"baselines": baselines, "scale": scale, "history": history}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"night, {', '.join(PARTS)}")
    parser.add_argument("--folder", type=Path, help="Keeps the generated files there, to use them again.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        night = median([fresh_night(folder / "night", Size()) for _ in range(3)])
        show("A large night", night)
        show("finops --help", median([timed("finops", "--help") for _ in range(3)]))
        for name in arguments.parts or PARTS:
            if name != "night":
                PARTS[name](folder, night)


if __name__ == "__main__":
    main()
