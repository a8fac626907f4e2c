"""The figures in docs/limits/speed.md. Name parts to run only those; all take about an hour and 45 GB of disk."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from pathlib import Path

import duckdb
from isal import igzip

from benchmarks.large_estate import Size, write_day, write_workspace
from finops.common.days import DAY, days_between

NIGHT = date(2026, 3, 31)
MONTH_BEFORE_NIGHT = days_between(NIGHT.replace(day=1), NIGHT - DAY)
YEAR_BEFORE = days_between(date(2025, 3, 1), date(2026, 2, 28))


@dataclass(frozen=True)
class Run:
    seconds: float
    gib: float
    cpu_seconds: float
    lines: tuple[tuple[float, str], ...] = ()
    """What it printed into a pipe, and after how many seconds."""

    @property
    def after_fetching(self) -> float:
        return self.seconds - max(at for at, line in self.lines if line.startswith("Read "))

    @property
    def longest_silence(self) -> float:
        return max(later - earlier for (earlier, _), (later, _) in pairwise(self.lines))

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU-s, {self.gib:.2f} GiB"


def timed(*arguments: object, python: str = sys.executable) -> Run:
    """Another interpreter runs the release that is installed for it, and not the one in the current folder."""
    options = ["-m"] if python == sys.executable else ["-I", "-m"]
    os.sync()
    started = time.perf_counter()
    process = subprocess.Popen([python, *options, *map(str, arguments)], stdout=subprocess.PIPE, text=True)
    lines = tuple((time.perf_counter() - started, line) for line in process.stdout)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return Run(time.perf_counter() - started, usage.ru_maxrss / 2**20, usage.ru_utime + usage.ru_stime, lines)


def median(runs: list[Run]) -> Run:
    return replace(sorted(runs, key=lambda run: run.seconds)[len(runs) // 2], gib=max(run.gib for run in runs))


def floor_of(files: Path) -> float:
    """The seconds of the fastest of three parses, so with the files in memory."""
    command = [sys.executable, "-m", "benchmarks.baselines", "floor", files]
    return min(float(subprocess.check_output(command)) for _ in range(3))


def run_days(root: Path, first: date, last: date, *flags: str, python: str = sys.executable) -> Run:
    return timed("finops", "run", "--workspace", root, "--from", first, "--to", last, *flags, python=python)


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
    times = {"container": ["hour", "started_at", "ended_at"], "request": ["started_at"], "state": []}
    for path in source.glob(f"data/inputs/*/*/{NIGHT}.parquet"):
        dataset = path.parent.parent.name
        for day in days:
            shift = (day - NIGHT).days
            moved = [f"{name} + to_days({shift}) as {name}" for name in times.get(dataset, ["hour"])]
            if dataset == "sample":
                moved.append(f"list_transform(times_ms, lambda ms: ms + {shift * 86_400_000}) as times_ms")
            if dataset == "state":
                moved += [f"{name} + {shift * 86_400_000} as {name}" for name in ("first_ms", "last_ms")]
            if dataset == "container":
                moved += [
                    f"replace({name}, 'job-', 'job{-shift}-') as {name}" for name in ("pod", "controller", "labels")
                ]
            target = (root / path.relative_to(source)).with_stem(str(day))
            target.parent.mkdir(parents=True, exist_ok=True)
            # Without a note of its files, a log counts as an earlier release's, and the next run fetches it again.
            options = "compression zstd, compression_level 1, kv_metadata {hours_seen: '24', files: ''}"
            duckdb.sql(f"copy (select * replace ({', '.join(moved)}) from '{path}') to '{target}' ({options})")


def forget_night(root: Path, python: str = sys.executable) -> None:
    """Takes the night out of what is stored and published, so that it can be run again."""
    for path in root.glob(f"data/inputs/*/*/{NIGHT}.parquet"):
        path.unlink()
    (root / f"data/inputs/days/{NIGHT}.json").unlink()
    (root / "data/finops.duckdb").unlink()
    for stage in ("usage", "facts"):
        shutil.rmtree(root / f"data/{stage}/{NIGHT}")
    run_days(root, NIGHT - DAY, NIGHT - DAY, "--offline", python=python)


def show(measure: str, result: object, ratio: str = "") -> None:
    print(f"{measure:<44}{result!s:<42}{ratio}", flush=True)


def against_floor(measure: str, root: Path, times: int = 3) -> Run:
    """In turn, as the speed of a shared host drifts. The floor comes first, and leaves the files in memory."""
    pairs = [(floor_of(root / "in" / str(NIGHT)), fresh_night(root, Size())) for _ in range(times)]
    floor, night = statistics.median(floor for floor, _ in pairs), median([night for _, night in pairs])
    show(measure, night, f"{night.seconds / floor:.1f} × the floor of {floor:.1f} s")
    return night


def usual(folder: Path, night: Run) -> None:
    run = timed("benchmarks.baselines", "usual", folder / "night/in" / str(NIGHT))
    show("Usual script", run, f"{run.seconds / night.seconds:.1f} × the night")


def logs(folder: Path, night: Run) -> None:
    """The same requests as gzip, and with a cut-off line in the middle of three of the 24 files."""
    root, files = folder / "logs", Path("in", str(NIGHT))
    for measure in ("From gzip", "With three malformed lines"):
        shutil.copytree(folder / "night" / files, root / files, copy_function=os.link)
        for number, path in enumerate(sorted((root / files / "litellm").iterdir())):
            if measure == "From gzip":
                path.with_suffix(".jsonl.gz").write_bytes(igzip.compress(path.read_bytes()))
                path.unlink()
            elif number % 8 == 4:
                lines = path.read_bytes().splitlines(keepends=True)
                lines.insert(len(lines) // 2, b'{"request_id": \n')
                path.unlink()
                path.write_bytes(b"".join(lines))
        against_floor(measure, root, times=1)
        shutil.rmtree(root)


def unchanged(folder: Path, night: Run) -> None:
    run = run_days(folder / "night", NIGHT, NIGHT)
    show("The same night again", run, f"{run.after_fetching:.1f} s after fetching")
    show("The same night again, offline", run_days(folder / "night", NIGHT, NIGHT, "--offline"))


def scale(folder: Path, night: Run) -> None:
    for name in ("requests", "containers"):
        run = fresh_night(folder / name, replace(Size(), **{name: 10 * getattr(Size(), name)}))
        show(f"Ten times the {name}", run, f"{run.seconds / night.seconds:.1f} × the night")
        shutil.rmtree(folder / name)


def month(folder: Path, night: Run) -> None:
    root = folder / "night"
    copy_inputs(root, root, MONTH_BEFORE_NIGHT)
    run_days(root, MONTH_BEFORE_NIGHT[0], NIGHT, "--offline")
    write_workspace(root, tariff=0.131)
    show("Re-pricing 31 large days", run_days(root, MONTH_BEFORE_NIGHT[0], NIGHT, "--offline"))
    show("A run in which nothing changed, offline", run_days(root, NIGHT, NIGHT, "--offline"))
    forget_night(root)
    shutil.copytree(root / "in", folder / "first/in", copy_function=os.link, dirs_exist_ok=True)
    first = against_floor("The first night of a month", folder / "first", times=1)
    last = run_days(root, NIGHT, NIGHT)
    show("The last night of a month", last, f"{last.seconds / first.seconds:.2f} × the first")
    shutil.rmtree(folder / "first")


def year(folder: Path, night: Run) -> None:
    """After `month`."""
    root = folder / "night"
    # One hour of every container gives as many rows in the tables as a whole day does.
    fresh_night(folder / "thin", Size(hours=1, requests=50_000, scrape_seconds=600))
    copy_inputs(folder / "thin", root, YEAR_BEFORE)
    run_days(root, YEAR_BEFORE[0], YEAR_BEFORE[-1], "--offline")
    forget_night(root)
    show("The last night of a month, with 13 months", run_days(root, NIGHT, NIGHT))
    show("A run in which nothing changed, with 13 months", run_days(root, NIGHT, NIGHT, "--offline"))
    query = "select team, date_trunc('month', day), sum(total_cost) from team_cost group by all"
    run = median([timed("finops", "query", "--workspace", root, query) for _ in range(3)])
    show("13 months by team, with `finops query`", run)


PARTS = {"unchanged": unchanged, "logs": logs, "usual": usual, "scale": scale, "month": month, "year": year}


def folder_and_runs(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--folder", type=Path, help="Keeps the generated files there, to use them again.")
    parser.add_argument("--runs", type=int, default=3)
    return parser.parse_args()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"night, {', '.join(PARTS)}")
    parser.add_argument("--folder", type=Path, help="Keeps the generated files there, to use them again.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        night = against_floor("A large night", estate(folder / "night", Size()))
        show("Its first line", f"{night.lines[0][0]:.1f} s", f"then at most {night.longest_silence:.1f} s without one")
        show("finops --help", median([timed("finops", "--help") for _ in range(3)]))
        for name in arguments.parts or PARTS:
            if name != "night":
                PARTS[name](folder, night)


if __name__ == "__main__":
    main()
