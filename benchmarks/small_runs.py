"""Runs that are too small for their rows to count, against the same commands of release 0.1.0."""

import argparse
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from datetime import date
from pathlib import Path

from benchmarks.large_night import Run, median, show, timed

FIRST_RELEASE = "5d244e9"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--workspace", type=Path, help="Also times one day of a copy of it. 0.1.0 must be able to read it."
    )
    parser.add_argument("--day", type=date.fromisoformat)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        old, root = Path(temporary, "old"), Path(temporary, "workspace")
        archive = subprocess.check_output(["git", "archive", "--prefix", "old/", FIRST_RELEASE])
        subprocess.run(["tar", "x", "-C", temporary], input=archive, check=True)
        for code in (old, Path()):
            timed("compileall", "-q", code / "finops", code / "pipelines")

        def compare(measure: str, times: int, prepare: Callable[[], object], *command: object) -> None:
            runs: dict[Path | None, list[Run]] = {old: [], None: []}
            for code in [*runs] * times:
                shutil.rmtree(root, ignore_errors=True)
                prepare()
                runs[code].append(timed("finops", *command, cwd=code))
            before, now = map(median, runs.values())
            show(measure, now, f"{now.seconds / before.seconds:.2f} × the {before.seconds:.1f} s of 0.1.0")

        if arguments.workspace:
            days = "--from", arguments.day, "--to", arguments.day
            compare("One day", 5, lambda: shutil.copytree(arguments.workspace, root), "run", "--workspace", root, *days)
        compare("finops demo", 1, lambda: None, "demo", root)


if __name__ == "__main__":
    main()
