"""Statements within the limits of a spreadsheet, of Windows and of a login node."""

import json
import subprocess
import sys
from datetime import date

import openpyxl
import pytest

from finops.common.safe_text import folder_name, namespace_folder
from finops.render import xlsx
from finops.showback import overview
from finops.store.migrations.older_exports import find_team_folder
from finops.views.statements import statement
from finops.views.statements.listing import Listing
from tests.conftest import program
from tests.support.estate import DAY
from tests.support.pages import figures, rows, soup
from tests.support.slurm import job, use_slurm


def test_a_team_with_too_many_lines_gets_sums_that_add_up(estate, monkeypatch):
    monkeypatch.setattr(statement, "Listing", lambda: Listing(team_lines=26, other_lines=24))
    monkeypatch.setattr(xlsx, "_ROWS_A_SHEET", 20)
    for number in range(30):
        estate.pod(f"job{number:02}", namespace="batch", cores=1, team="a", hours=[number % 24])
    estate.pod("x" * 40_000, namespace="other", gpus=1, team="a")
    month = estate.run().root / "focus_exports/2026-03"
    book = openpyxl.load_workbook(month / "teams/a/showback.xlsx")
    lines = [row for name in ("Lines", "Lines 2") for row in list(book[name].values)[1:]]
    assert (len(lines), sum(row[-1] for row in lines)) == (27, pytest.approx(27))
    assert lines[-1][1:] == ("5 smaller lines in batch", "CPU", 5, "Core-Hours", 0.1, 0.5)
    assert lines[0][1].endswith("x… (40,006 characters in all)")
    summary = dict(book["Summary"].values)
    assert (summary["Total"], summary["Smaller lines that the sheet Lines shows as sums"]) == (27, "5")
    for folder, count, total in (("teams/a", 7, "27.00"), ("namespaces/c1/batch", 6, "3.00")):
        page = soup(month / folder / "showback.html")
        assert (rows(page, "bill")["rest"][-1], str(figures(page)["total"])) == (f"0.{count}0", total)
        assert (f"{count} smaller lines" in page.text, "in finops explain --json" in page.text) == (True, True)
    assert len(json.loads(estate.cli("explain", "--team", "a", "--json").out)["lines"]) == 31


def test_a_teams_smaller_jobs_are_summed_by_account(estate, monkeypatch):
    monkeypatch.setattr(statement, "Listing", lambda: Listing(job_lines=3))
    use_slurm(estate, job(1, hours=(0, 12)), job(2, hours=(12, 14)), job(3, hours=(14, 15)))
    book = openpyxl.load_workbook(estate.run().root / "focus_exports/2026-03/teams/physics/showback.xlsx")
    # A job costs 2 an hour for its GPUs, and 0.5 each for CPU and RAM.
    assert sorted((row[1], row[-1]) for row in list(book["Lines"].values)[1:]) == [
        *[("2 smaller lines in physics", amount) for amount in (1.5, 1.5, 6)],
        *[("physics/1", amount) for amount in (6, 6, 24)],
    ]
    assert len(json.loads(estate.cli("explain", "--team", "physics", "--json").out)["lines"]) == 9


def test_the_heat_map_keeps_the_least_busy_nodes(monkeypatch):
    monkeypatch.setattr(overview, "_MOST_NODES", 1)
    row = {"cluster": "c1", "day": date.fromisoformat(DAY)}
    nodes = [row | {"node": "busy-node", "busy_share": 0.9}, row | {"node": "<idle>", "busy_share": 0.1}]
    shown = overview._busy_gpus(nodes, "2026-03")
    assert ("The 1 least busy of 2 nodes" in shown, "busy-node" in shown) == (True, False)
    assert "<title>c1/&lt;idle&gt;, 2 Mar: 10 %</title>" in shown


@pytest.mark.parametrize(
    ("name", "folder"),
    [("con", "%63on"), ("NUL", "%4EUL"), ("Com1", "%43om1"), ("lpt9.a.b", "%6Cpt9.a.b"), ("aux.", "%61ux%2E")]
    + [(name, name) for name in ("console", "com10", "con-1", "my.con", "Search")],
)
def test_no_folder_has_the_name_of_a_windows_device(name, folder):
    assert (folder_name(name), namespace_folder(name, name).parts[1:]) == (folder, (folder, folder))


def test_a_month_closed_with_such_a_folder_is_still_found(tmp_path):
    assert find_team_folder(tmp_path, "con") == tmp_path / "teams/%63on"
    (tmp_path / "teams/con").mkdir(parents=True)
    assert find_team_folder(tmp_path, "con") == tmp_path / "teams/con"


def test_under_a_limit_on_addresses_the_pages_have_their_charts(ran):
    (path := ran.root / "focus_exports/2026-03/teams/a/showback.html").unlink()
    command = [sys.executable, "-m", "finops", "run", "--offline", "--from", DAY, "--to", DAY, "-w", ran.root]
    ended = subprocess.run([program("prlimit"), f"--as={32 * 2**30}", *command], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert [tip.get_text(" ") for tip in soup(path).select(".tip")] == ["Mon 2 Mar 2026 24.00"]
