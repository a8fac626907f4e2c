"""The large night with three dimensions and without them, on the same files. They take about 5 GB."""

import argparse
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import duckdb

from benchmarks.large_estate import DIMENSIONS, Size
from benchmarks.large_night import NIGHT, Run, estate, median, run_days, show

_TIMES = 3


def compare(root: Path, size: Size) -> None:
    """The two take turns, as the machine's speed drifts."""
    runs: dict[bool, list[Run]] = {False: [], True: []}
    cpu_seconds: dict[bool, float] = dict.fromkeys(runs, 0)
    totals = set()
    for has_dimensions in [False, True] * _TIMES:
        estate(root, size, has_dimensions=has_dimensions)
        before = _cpu_seconds()
        runs[has_dimensions].append(run_days(root, NIGHT, NIGHT))
        cpu_seconds[has_dimensions] += (_cpu_seconds() - before) / _TIMES
        totals.add(tuple(_rows(root, "select team, total_cost from team_cost order by all")))
    if len(totals) > 1:
        raise SystemExit("The dimensions changed a team's total.")
    without, tagged = median(runs[False]), median(runs[True])
    show("A tagged night, without dimensions", without)
    show("The same with three", tagged, f"{tagged.seconds / without.seconds:.2f} × that")
    plain, more = cpu_seconds.values()
    show("Their CPU time", f"{plain:.1f} s and {more:.1f} s", f"{more / plain:.2f} ×")
    for name in (dimension["name"] for dimension in DIMENSIONS):
        [(values, cost_of_others)] = _rows(root, _VALUES.format(name=name))
        show(f"Values of {name}", values, f"{cost_of_others:.2f} under __other__")


_VALUES = """
    select count(distinct value) filter (where not starts_with(value, '__')), sum(if(value = '__other__', cost, 0))
    from (select tags['{name}'] as value, cost from tagged_cost)
"""


def _cpu_seconds() -> float:
    return (times := os.times()).children_user + times.children_system


def _rows(root: Path, query: str) -> list[tuple]:
    with duckdb.connect(root / "data/finops.duckdb", read_only=True) as warehouse:
        return warehouse.execute(query).fetchall()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="Keeps the generated files there, to use them again.")
    parser.add_argument("--small", action="store_true", help="One hour, to try the benchmark itself.")
    parser.add_argument("--models", type=int, nargs="+", default=[2, 9], help="How many each product calls.")
    arguments = parser.parse_args()
    size = Size(1024, 50_000, 1, 600, is_tagged=True) if arguments.small else Size(is_tagged=True)
    for models in arguments.models:
        print(f"Each product calls {models} of the 9 models")
        with tempfile.TemporaryDirectory() as temporary:
            root = (arguments.folder or Path(temporary)) / f"tagged-{models}{'-small' * arguments.small}"
            compare(root, replace(size, models_per_product=models))


if __name__ == "__main__":
    main()
