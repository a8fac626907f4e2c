"""A month with 50,000 new one-minute GPU jobs a day: whether time and memory grow faster than the jobs."""

import argparse
import shutil
import tempfile
from datetime import date
from pathlib import Path

from benchmarks.large_estate import Size
from benchmarks.large_night import MONTH_BEFORE_NIGHT, NIGHT, copy_inputs, estate, next_night, run_days, show

JOBS = 50_000


def days_of_jobs(root: Path, night: Path, days: list[date]) -> None:
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(night, root, symlinks=True, ignore=shutil.ignore_patterns("in", "data", "focus_exports"))
    (root / "in").symlink_to(night / "in")
    copy_inputs(night, root, days)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--namespaces", type=int, default=1, help="Over which the jobs are spread.")
    parser.add_argument("--folder", type=Path, help="Keeps the generated files there, to use them again.")
    arguments = parser.parse_args()
    month = [*MONTH_BEFORE_NIGHT, NIGHT]
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        size = Size(
            containers=1024, requests=24_000, scrape_seconds=600, jobs=JOBS, job_namespaces=arguments.namespaces
        )
        night, root = estate(folder / f"jobs-{arguments.namespaces}", size), folder / "jobs-month"
        show("The first night", run_days(night, NIGHT, NIGHT))
        for days in (month[-1:], month[-8:], month):
            days_of_jobs(root, night, days)
            run = run_days(root, days[0], NIGHT, "--offline")
            show(f"{len(days)} days from stored inputs", run, f"{run.seconds / len(days):.1f} s a day")
        show("The last night", next_night(root))


if __name__ == "__main__":
    main()
