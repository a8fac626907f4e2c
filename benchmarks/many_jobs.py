"""50,000 new one-minute GPU jobs a day: whether time and memory grow faster than the jobs."""

import argparse
import shutil
import tempfile
from datetime import date
from pathlib import Path

from benchmarks.large_estate import Size, write_workspace
from benchmarks.large_night import NIGHT, copy_inputs, estate, run_days, show
from finops.common.days import DAY, days_between

SIZE = Size(containers=1024, requests=24_000, scrape_seconds=600, jobs=50_000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="Keeps the files there, to look at.")
    with tempfile.TemporaryDirectory() as temporary:
        folder = parser.parse_args().folder or Path(temporary)
        night, root = estate(folder / "night", SIZE), folder / "month"
        show("One night", run_days(night, NIGHT, NIGHT))
        for count in (8, 31):
            days = days_between(date(2026, 1, 1), date(2026, 1, count))
            shutil.rmtree(root, ignore_errors=True)
            write_workspace(root)
            copy_inputs(night, root, days)
            run = run_days(root, days[0], days[-1], "--offline")
            show(f"{count} days from stored inputs", run, f"{run.seconds / count:.1f} s a day")
        # Statements compare each job with the month before.
        days = days_between(days[-1] + DAY, date(2026, 2, 28))
        copy_inputs(night, root, days)
        run = run_days(root, days[0], days[-1], "--offline")
        show(f"The {len(days)} days of the next month", run, f"{run.seconds / len(days):.1f} s a day")


if __name__ == "__main__":
    main()
