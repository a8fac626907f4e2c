"""How fast the portal answers 20 viewers at once, on 13 months of the large estate."""

import argparse
import html
import http.client
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import httpx

from benchmarks.large_estate import TEAMS, Size
from benchmarks.large_night import MONTH_BEFORE_NIGHT, NIGHT, copy_inputs, estate, run_days
from finops import schema
from finops.common.named_periods import months_after
from finops.engine.database import open_engine, quote_name, quote_text
from finops.publish.warehouse import write_warehouse

DEPARTMENTS = 4
MONTHS = [months_after(NIGHT.replace(day=1), -back) for back in range(12, -1, -1)]
VIEWERS = ["finance"] * 2 + [f"department-{one}" for one in range(DEPARTMENTS)] + [f"team-{one}" for one in range(14)]
PERIODS = [f"{month:%Y-%m}" for month in MONTHS] + ["2025-Q3", "2025-Q4", "2026-Q1", "FY2025"]
PERIODS += ["2025-11-03..2025-11-16", "2026-02-20..2026-03-10"]
GROUPINGS = ["", "", "department", "namespace", "workload", "model", "class", "team,model", "week", "month,team"]
TOPICS = ["/idle", "/models", "/budgets", "/quality"]


def write_history(root: Path) -> None:
    """One hour of every container gives as many rows as a whole day. March is run, and repeated in the other months."""
    estate(root, Size(hours=1, requests=50_000, scrape_seconds=600))
    settings = json.loads((root / "finops.yaml").read_text())
    directory = {f"department-{one}": {"budget_per_year": 10**7} for one in range(DEPARTMENTS)}
    for one in range(TEAMS):
        directory[f"team-{one}"] = {"parent": f"department-{one % DEPARTMENTS}", "budget_per_month": 10**5}
    settings["teams"]["directory"] = {name: entry | {"viewers": name} for name, entry in directory.items()}
    (root / "finops.yaml").write_text(json.dumps(settings | {"portal": {"proxy": {}, "admins": "finance"}}))
    run_days(root, NIGHT, NIGHT)
    copy_inputs(root, root, MONTH_BEFORE_NIGHT)
    run_days(root, MONTH_BEFORE_NIGHT[0], NIGHT, "--offline")
    march = (root / "data/finops.duckdb").rename(root / "march.duckdb")
    with open_engine(memory_limit="4GiB") as engine:
        engine.execute(f"attach {quote_text(march)} as march (read_only)")
        for name, table in schema.tables().items():
            day = quote_name(table.dated_by)
            months = [
                f"select * replace (cast({day} - interval {back} months as {table.columns[0].sql_type}) as {day}) "
                f"from march.{name} where day({day}) <= day(last_day(date '{month}'))"
                for back, month in zip(range(12, -1, -1), MONTHS, strict=True)
            ]
            # The portal does not read the FOCUS table, which is most of the file.
            engine.provide_view(name, "from march.focus" if name == "focus" else " union all ".join(months))
        write_warehouse(engine, root / "data/finops.duckdb")


def browse(port: int, number: int, pause: float, seconds: float) -> list[tuple[str, float]]:
    """Opens a period, follows rows down to the capex lines, looks at one other page, and starts again."""
    random, times, end = Random(number), [], time.monotonic() + seconds
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def opened(address: str) -> str:
        time.sleep(min(random.expovariate(1) * pause, 4))
        started = time.perf_counter()
        connection.request("GET", address, headers={"X-Forwarded-User": VIEWERS[number]})
        response = connection.getresponse()
        page = response.read().decode()
        times.append((address.partition("?")[0], time.perf_counter() - started))
        if response.status != 200:
            raise SystemExit(f"{address} answered {response.status}")
        return page

    while time.monotonic() < end:
        period = random.choice(PERIODS)
        page = opened(f"/?period={period}&by={random.choice(GROUPINGS)}")
        for _ in range(5):
            if not (links := re.findall(r'<td[^>]*><a href="([^"]+)"', page)):
                break
            page = opened(html.unescape(random.choice(links)))
        opened(f"{random.choice(TOPICS)}?period={period}")
    return times


def crowd(port: int, pause: float, seconds: float) -> list[tuple[str, float]]:
    with ThreadPoolExecutor(len(VIEWERS)) as pool:
        visits = pool.map(lambda number: browse(port, number, pause, seconds), range(len(VIEWERS)))
        return [page for visit in visits for page in visit]


def measure(root: Path, pause: float, seconds: float) -> None:
    """On a new server, so that no answer has been kept. Then a new warehouse takes the place of the first."""
    warehouse = root / "data/finops.duckdb"
    newer = Path(shutil.copyfile(warehouse, root / "newer.duckdb"))
    command = [sys.executable, "-m", "finops", "serve", "--workspace", root, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = int(server.stdout.readline().rpartition(":")[2])
            started = time.perf_counter()
            httpx.get(f"http://127.0.0.1:{port}/healthz", timeout=120).raise_for_status()
            print(f"The server answers after {time.perf_counter() - started:.0f} s")
            pages = crowd(port, pause, seconds)
            newer.replace(warehouse)
            just_after = crowd(port, pause, seconds / 6)
            peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
        finally:
            server.terminate()
    by_path = defaultdict(list)
    for path, taken in pages:
        by_path[path].append(taken * 1000)
    print(f"With a mean pause of {pause:g} s: {len(pages):,} pages, in {int(peak) / 2**20:.2f} GiB")
    groups = {"all": pages, f"the first {seconds / 6:g} s of a new warehouse": just_after}
    overall = {name: [taken * 1000 for _, taken in group] for name, group in groups.items()}
    for path, times in (overall | dict(sorted(by_path.items()))).items():
        median, slow = statistics.median(times), sorted(times)[int(0.95 * len(times))]
        print(f"  {path:<36}{len(times):>6}   median {median:5.0f} ms   95 % in {slow:5.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="Keeps the workspace there, to use it again.")
    parser.add_argument("--pauses", type=float, nargs="+", default=[1, 0], help="Mean seconds between two clicks.")
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        root = arguments.folder or Path(temporary)
        if not (root / "march.duckdb").exists():
            write_history(root)
        for pause in arguments.pauses:
            measure(root, pause, arguments.seconds)


if __name__ == "__main__":
    main()
