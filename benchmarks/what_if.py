"""A what-if on a month of large days, against pricing that month again after the same edit."""

import argparse
import json
import tempfile
from decimal import Decimal
from pathlib import Path

import duckdb

from benchmarks.large_estate import Size
from benchmarks.large_night import MONTH_BEFORE_NIGHT, NIGHT, copy_inputs, fresh_night, run_days, show, timed

_EDITS = {
    "another tariff": ("pricing/hardware.yaml", ("sites", "lab", "energy_price_kwh"), 0.131),
    "another idle policy": ("finops.yaml", ("policy", "idle"), "separate"),
}


def compare(root: Path, size: Size, days: int) -> None:
    earlier = MONTH_BEFORE_NIGHT[len(MONTH_BEFORE_NIGHT) + 1 - days :]
    first = min(earlier, default=NIGHT)
    fresh_night(root, size)
    copy_inputs(root, root, earlier)
    run_days(root, first, NIGHT, "--offline")
    for name, (file, keys, value) in _EDITS.items():
        (root / "what-if.yaml").write_text(json.dumps(_with_value({}, keys, value)))
        asked = timed("finops", "plan", "what-if", root / "what-if.yaml", "--json", "--workspace", root)
        (root / file).write_text(json.dumps(_with_value(json.loads((root / file).read_text()), keys, value)))
        priced = run_days(root, first, NIGHT, "--offline")
        _require_same_cost(root, json.loads("".join(line for _, line in asked.lines), parse_float=Decimal)["rows"])
        show(f"Re-pricing {days} days, {name}", priced)
        ratios = asked.seconds / priced.seconds, asked.cpu_seconds / priced.cpu_seconds, asked.gib / priced.gib
        show("The same as a what-if", asked, "{:.2f} × the time, {:.2f} × the CPU, {:.2f} × the memory".format(*ratios))


def _with_value(content: dict, keys: tuple[str, ...], value: object) -> dict:
    return content | {keys[0]: _with_value(content.get(keys[0], {}), keys[1:], value) if keys[1:] else value}


def _require_same_cost(root: Path, rows: list[dict]) -> None:
    with duckdb.connect(root / "data/finops.duckdb", read_only=True) as warehouse:
        costs = dict(warehouse.execute("select team, sum(total_cost) from team_cost group by team").fetchall())
    foreseen = {row["team"]: row["after"] for row in rows}
    if any(abs(costs.get(team, 0) - foreseen.get(team, 0)) >= Decimal("0.01") for team in costs | foreseen):
        raise SystemExit("The what-if differs from what the edit gave.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="Keeps the generated files there, to use them again.")
    parser.add_argument("--small", action="store_true", help="Days of one hour, with a tenth of the containers.")
    parser.add_argument("--days", type=int, choices=range(1, 32), default=31, metavar="1..31")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        root = (arguments.folder or Path(temporary)) / ("what-if-small" if arguments.small else "what-if")
        compare(root, Size(1024, 50_000, 1, 600) if arguments.small else Size(), arguments.days)


if __name__ == "__main__":
    main()
