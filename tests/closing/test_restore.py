"""A lost disk, and the backup that the manual describes."""

import shutil

import pytest

from finops.store.atomic import remove
from tests.support.month_end import APRIL, MARCH, done, frozen


def lose_all_but_the_backup(estate):
    for path in [estate.root / "focus_exports", *(estate.root / "data").iterdir()]:
        if path.name not in ("inputs", "format.json", "closed", "sent.json"):
            remove(path)


def test_a_backup_is_put_back_and_one_run_makes_the_rest(closed):
    files, tables = frozen(closed), closed.tables()
    lose_all_but_the_backup(closed)
    assert "`finops run` puts the closed exports back" in closed.cli("verify").err
    done(closed, "run")
    assert (frozen(closed), closed.tables()) == (files, tables)
    done(closed, "verify")


def test_a_backup_whose_inputs_have_expired_is_published_with_no_day_to_run(closed):
    closed.settings |= {"until": APRIL, "keep_inputs_days": 40}
    files = frozen(closed.run(MARCH))
    lose_all_but_the_backup(closed)
    assert "Nothing to run" in done(closed, "run")
    assert (frozen(closed), sum(closed.teams().values())) == (files, pytest.approx(173))


def test_a_backup_that_comes_after_the_next_run_closes_the_month_again(closed, tmp_path):
    files = frozen(closed)
    (closed.root / "data/closed").rename(tmp_path / "backup")
    # Each of these alone shows that there was a close.
    for witness in ("focus_exports/2026-03", "data/finops.duckdb"):
        outcome = closed.cli_run("--offline", first=APRIL)
        assert (outcome.code, f"{closed.root / witness} has 2026-03 as closed" in outcome.err) == (1, True)
        remove(closed.root / witness)
    assert closed.run(MARCH).sql("select distinct status from periods") == [("open",)]
    shutil.copytree(tmp_path / "backup", closed.root / "data/closed")
    assert frozen(closed.run(APRIL)) == files
    done(closed, "verify")
