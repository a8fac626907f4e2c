"""What `finops run` says while it works."""

import re
import subprocess
import sys
import time

from finops.common.progress import counted, under_way
from finops.config.workspace import Workspace
from finops.engine.database import open_engine
from finops.terminal import progress
from tests.support.estate import DAY

_AT_THE_FIRST_LINE = """
import builtins, os, sys
from finops.cli.main import main
def say(line, **_):
    os.write(1, f"{line} {[name for name in ('dagster', 'polars', 'httpx') if name in sys.modules]}".encode())
    os._exit(0)
builtins.print = say
main()
"""


def test_the_first_line_waits_for_no_slow_import(estate):
    estate.write()
    command = [sys.executable, "-c", _AT_THE_FIRST_LINE, "run", "--from", DAY, "--to", DAY]
    assert subprocess.check_output(command, cwd=estate.root, text=True) == f"Running {DAY} []"


def test_loops_are_counted_while_they_last():
    seen = [
        under_way() for _ in counted("ab", "days") for _ in counted(iter("x"), "pages") for _ in counted("y", "one")
    ]
    # A run that an earlier test interrupted may still be fetching.
    assert [line.split(", ")[-2:] for line in seen] == [["0 of 2 days", "0 pages"], ["1 of 2 days", "0 pages"]]
    assert "0 pages" not in under_way().split(", ")


def test_a_watched_query_prints_no_bar(capfd):
    with open_engine() as engine, engine.watched("a log"):
        engine.execute("set progress_bar_time = 0; select count(*) from range(3000000)")
        assert under_way().endswith("100 % of a log")
    assert capfd.readouterr() == ("", "")


def test_a_log_gets_a_line_within_a_long_step(estate, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.01)
    estate.write()
    display, said = progress.Display(Workspace.open(estate.root).settings, days=1), ""
    with display.shown():
        for done in counted(range(2), "files"):
            deadline = time.monotonic() + 60
            while f"{done} of 2 files" not in (said := said + capsys.readouterr().out) and time.monotonic() < deadline:
                time.sleep(0.01)
        display.advance("facts")
    assert re.search(r"^  0:00:\d\d  .*1 of 2 files\n", said, re.M)
    assert "Price the days (1 of 1)\n" in capsys.readouterr().out
