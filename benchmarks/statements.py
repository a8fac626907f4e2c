"""How long a month's pages take for 200 namespaces in 40 teams."""

import tempfile
import time
from pathlib import Path

from finops.config.workspace import Workspace
from finops.showback.pages import write_pages
from finops.views.report import open_report
from tests.support.estate import Estate

NAMESPACES, TEAMS, WORKLOADS = 200, 40, 5
DAYS = ["2026-02-28", *(f"2026-03-{day:02}" for day in range(1, 32))]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        estate = Estate(Path(folder))
        estate.nodes = [f"c1,n{node},box,lab,2026-01-01,,," for node in range(50)]
        for number in range(NAMESPACES * WORKLOADS):
            where = {
                "namespace": f"ns-{number % NAMESPACES}",
                "team": f"team-{number % TEAMS}",
                "node": f"n{number % 50}",
            }
            for day in DAYS:
                estate.pod(f"job-{number}", day=day, hours=[12], gpus=int(number < 200), cores=0.4, ram=4, **where)
        workspace = Workspace.open(estate.run(*DAYS).root)
        for attempt in range(3):
            started = time.perf_counter()
            with open_report(workspace) as report:
                pages = Path(folder, f"pages-{attempt}")
                write_pages(
                    report, workspace.settings, "2026-03", pages, list(report.periods), apis=([], ""), is_latest=True
                )
            seconds = time.perf_counter() - started
            print(f"{len(list(pages.rglob('*.*')))} files in {seconds:.1f} s")


if __name__ == "__main__":
    main()
