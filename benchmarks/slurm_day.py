"""A synthetic Slurm day of 200,000 jobs, against the large night, in turn."""

import argparse
import json
import shutil
import tempfile
from collections.abc import Iterator
from itertools import count, islice, pairwise
from pathlib import Path
from random import Random

import duckdb

from benchmarks.large_estate import CARDS, NAMESPACES, NODES, TEAMS, Size, write_workspace
from benchmarks.large_night import NIGHT, Run, fresh_night, median, run_days, show
from finops.common.days import midnight
from finops.sources.slurm.answer import FIELDS

START, DAY_SECONDS = int(midnight(NIGHT).timestamp()), 86_400
WIDE_NODES, WIDTH, TASKS, PENDING = 64, 8, 10, 2000
STATES = [*["COMPLETED"] * 8, "FAILED", "TIMEOUT", "CANCELLED by 7"]


def _lanes() -> Iterator[tuple[str, int, int]]:
    """Host list, nodes and cards of what runs one job after another. A quarter of the nodes run jobs of eight nodes."""
    for first in range(0, WIDE_NODES, WIDTH):
        yield f"node-[{first}-{first + WIDTH - 1}]", WIDTH, WIDTH * CARDS
    for node in range(WIDE_NODES, NODES):
        yield from [(f"node-{node}", 1, 1)] * CARDS


def write_day(root: Path, jobs: int) -> float:
    """Every job has its own id, but for the tasks of arrays, which are a tenth. Each waits for up to half an hour.

    More jobs never start, and some nodes are drained under their jobs. Returns the card-hours held.
    """
    random, ids, lanes, card_seconds = Random(1), count(1_000_000), list(_lanes()), 0
    lines = [FIELDS.replace(",", "|")]
    for index, (hosts, nodes, cards) in enumerate(lanes):
        share = jobs // len(lanes) + (index < jobs % len(lanes))
        # The first job began the day before, and the last ends the day after.
        edges = [-3600, *sorted(random.sample(range(5, DAY_SECONDS, 5), share - 1)), DAY_SECONDS + 3600]
        for start, following in pairwise(edges):
            raw_id, end = next(ids), following - random.randrange(4)
            array = raw_id - raw_id % TASKS if raw_id // TASKS % 10 == 0 else None
            job, account = f"{array}_{raw_id % TASKS}" if array else raw_id, (array or raw_id) * 7 % NAMESPACES
            tres = f"cpu={cards * random.randint(1, 24)},gres/gpu:h100={cards},gres/gpu={cards}"
            tres += f",mem={cards * random.randint(1, 128) * 1024}M,node={nodes}"
            names = f"big|{raw_id}|{job}|{raw_id}|project-{account}|gpu|normal||{STATES[raw_id % len(STATES)]}"
            submitted = START + start - raw_id * 7919 % 1800
            times = f"{submitted}|{submitted}|{START + start}|{START + end}|{end - start}|00:00:00|1440"
            lines.append(f"{names}|{times}|{tres.replace(f'gres/gpu:h100={cards},', '')}|{hosts}|{tres}")
            card_seconds += cards * (min(end, DAY_SECONDS) - max(start, 0))
    for raw_id in islice(ids, PENDING):
        names = f"big|{raw_id}|{raw_id}|{raw_id}|project-{raw_id % NAMESPACES}|gpu|normal||PENDING"
        times = f"{START + raw_id % PENDING * 40}|" * 2 + "Unknown|Unknown|0|00:00:00|1440"
        lines.append(f"{names}|{times}|cpu=8,gres/gpu=4,mem=8G,node=1|None assigned|")
    events = ["NodeName|TimeStart|TimeEnd|State"]
    events += [f"node-{node}|{START + node * 300}|{START + node * 300 + 7200}|DRAIN" for node in range(0, NODES, 8)]
    reservations = ["NodeName|TimeStart|TimeEnd|Flags", f"node-[0-31]|{START}|{START + 3600}|MAINT"]
    accounts = ["Cluster|Account|ParentName|User", "big|root||"]
    accounts += [f"big|lab-{team}|root|" for team in range(TEAMS)]
    accounts += [f"big|project-{one}|lab-{one % TEAMS}|" for one in range(NAMESPACES)]
    others = {"account": accounts, "event": events, "reservation": reservations}
    saved = {"files": "{date}.txt"} | {f"{name}_files": f"{name}s.txt" for name in others}
    write_workspace(root)
    settings = {
        "organisation": "Benchmark (synthetic)",
        "clusters": [{"name": "c1", "slurm": saved}],
        "teams": {"rules": [{"team": f"team-{team}", "account": f"lab-{team}"} for team in range(TEAMS)]},
        "policy": {"idle": "proportional"},
    }
    (root / "finops.yaml").write_text(json.dumps(settings))
    for name, rows in {NIGHT: lines, **{f"{name}s": rows for name, rows in others.items()}}.items():
        (root / f"{name}.txt").write_text("\n".join(rows) + "\n")
    return card_seconds / 3600


def slurm_day(root: Path, card_hours: float) -> Run:
    for name in ("data", "focus_exports"):
        shutil.rmtree(root / name, ignore_errors=True)
    run = run_days(root, NIGHT, NIGHT)
    with duckdb.connect(root / "data/finops.duckdb", read_only=True) as warehouse:
        [(found,)] = warehouse.sql("select sum(hours)::double from workload_cost where resource = 'gpu'").fetchall()
    if abs(found - card_hours) > 0.01:
        raise SystemExit(f"The jobs held {card_hours:.2f} card-hours, and {found:.2f} were found")
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="Keeps the generated files there, to use them again.")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=200_000)
    parser.add_argument("--alone", action="store_true", help="Leaves out the large night.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        card_hours, days, nights = write_day(folder / "slurm", arguments.jobs), [], []
        for _ in range(arguments.runs):
            days.append(slurm_day(folder / "slurm", card_hours))
            nights += [] if arguments.alone else [fresh_night(folder / "night", Size())]
        if nights:
            show("A large night", median(nights))
        ratio = f"{median(days).seconds / median(nights).seconds:.2f} × that" if nights else ""
        show(f"A Slurm day of {arguments.jobs:,} jobs", median(days), ratio)


if __name__ == "__main__":
    main()
