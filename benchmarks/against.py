"""Times the same commands with this checkout and with another release, in turn, as a shared host's speed drifts."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from datetime import date
from pathlib import Path

from benchmarks import many_jobs
from benchmarks.large_estate import Size
from benchmarks.large_night import (
    MONTH_BEFORE_NIGHT,
    NIGHT,
    Run,
    copy_inputs,
    estate,
    forget_night,
    median,
    run_days,
    show,
    timed,
)
from finops.demo.estate import FIRST_DAY, LAST_DAY
from finops.demo.workspace import write_demo

PARTS = ("day", "demo", "backfill", "night", "jobs", "month")


class Comparison:
    def __init__(self, other_python: str, folder: Path) -> None:
        self.pythons, self.folder = (other_python, sys.executable), folder

    def compare(self, measures: list[str], times: int, work: Callable[[str], list[Run]]) -> None:
        """`work` is given an interpreter, and returns a run for each measure."""
        runs = [[work(python) for python in self.pythons] for _ in range(times)]
        for number, measure in enumerate(measures):
            before, now = (median([turn[side][number] for turn in runs]) for side in (0, 1))
            ratios = (
                f"{now.seconds / before.seconds:.2f} × its time, {now.cpu_seconds / before.cpu_seconds:.2f} × its CPU"
            )
            show(measure, now, f"against {before}: {ratios}")

    def emptied(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.folder / name

    def day(self, workspace: Path, day: date) -> None:
        def work(python: str) -> list[Run]:
            return [run_days(shutil.copytree(workspace, self.emptied("day")), day, day, python=python)]

        self.compare(["One day"], 5, work)

    def demo(self) -> None:
        self.compare(["finops demo"], 3, lambda python: [timed("finops", "demo", self.emptied("demo"), python=python)])

    def backfill(self) -> None:
        def work(python: str) -> list[Run]:
            write_demo(root := self.emptied("backfill"), seed=1)
            return [run_days(root, FIRST_DAY, LAST_DAY, python=python)]

        self.compare(["A backfill of the demo's 35 days"], 3, work)

    def night(self) -> None:
        def work(python: str) -> list[Run]:
            root = estate(self.folder / "night", Size())
            return [run_days(root, NIGHT, NIGHT, python=python) for _ in range(2)]

        self.compare(["A large night", "The same night again"], 3, work)

    def jobs(self) -> None:
        def work(python: str) -> list[Run]:
            return [run_days(estate(self.folder / "jobs", many_jobs.SIZE), NIGHT, NIGHT, python=python)]

        self.compare(["A night of 50,000 new jobs"], 1, work)

    def month(self) -> None:
        def work(python: str) -> list[Run]:
            run_days(root := estate(self.folder / "night", Size()), NIGHT, NIGHT, python=python)
            copy_inputs(root, root, MONTH_BEFORE_NIGHT)
            run_days(root, MONTH_BEFORE_NIGHT[0], NIGHT, "--offline", python=python)
            forget_night(root, python)
            return [run_days(root, NIGHT, NIGHT, python=python)]

        self.compare(["The last night of a large month"], 1, work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="The interpreter of an environment in which the other release is installed.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--folder", type=Path, help="Keeps the generated files there, to use them again.")
    parser.add_argument("--workspace", type=Path, help="The part `day` runs a copy of this workspace.")
    parser.add_argument("--day", type=date.fromisoformat)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        comparison = Comparison(arguments.python, arguments.folder or Path(temporary))
        for part in arguments.parts or PARTS:
            if part != "day":
                getattr(comparison, part)()
            elif arguments.workspace:
                comparison.day(arguments.workspace, arguments.day)


if __name__ == "__main__":
    main()
