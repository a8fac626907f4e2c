"""An engine starts empty and holds on to nothing, though its DuckDB instance is used again."""

import contextlib

import duckdb
import pyarrow as pa
import pytest

from finops.engine.database import open_engine, quote_text

LEFT_BEHIND = """
    select (select count(*) from duckdb_tables()), (select count(*) from duckdb_views() where not internal),
        getvariable('chosen'), (select count(*) from duckdb_databases() where not internal)
"""


def is_used_before(engine):
    return engine.value("select count(*) from duckdb_functions() where function_name = 'exact'") > 0


@pytest.mark.parametrize(
    ("last_statement", "is_kept"),
    [
        ("select 1", True),
        ("from range(1000000)", True),
        ("begin; create table unfinished as select 1", True),
        ("attach {path} as other", False),
        ("select error('broken')", False),
    ],
)
def test_the_next_engine_finds_nothing(tmp_path, last_statement, is_kept):
    # Each case has its own limit, and so its own instance.
    limit, path = f"{200 + len(last_statement)}MB", tmp_path / "other.duckdb"
    with contextlib.suppress(duckdb.InvalidInputException), open_engine(tmp_path, limit) as engine:
        engine.provide_table("numbers", "select exact(1) as one")
        engine.provide_view("seen", "from numbers")
        engine.provide_arrow("given", pa.table({"one": [1]}))
        engine.execute("set variable chosen = 1")
        engine.execute(last_statement.format(path=quote_text(path)))
    duckdb.connect(path).close()
    with open_engine(tmp_path, limit) as engine:
        assert engine.execute(LEFT_BEHIND).fetchall() == [(0, 0, None, 1)]
        assert is_used_before(engine) == is_kept
        assert engine.value("select exact(2)") == 2


def test_engines_that_are_open_together_are_apart():
    with open_engine() as first, open_engine() as second:
        first.provide_table("chosen", "select 1")
        second.provide_table("chosen", "select 2")
        assert (first.value("from chosen"), second.value("from chosen")) == (1, 2)


def test_each_engine_spills_into_its_own_folder(tmp_path):
    for rows in (1, 400_000, 400_000):
        with open_engine(tmp_path, "16MB", is_large=False) as engine:
            engine.provide_table("wide", f"select repeat('x', 50) || range from range({rows})")
            assert any(engine.scratch.glob("spill/*")) == (rows > 1)
        assert list(tmp_path.iterdir()) == []
