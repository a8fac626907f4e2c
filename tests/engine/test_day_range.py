"""A rule that is written for one day gives each day of a range the rows that it gives that day alone."""

from datetime import date
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from finops.config.workspace import Workspace
from finops.engine.catalog import INPUT_TABLES, OUTPUT_TABLES, RELATIONS, Relation
from finops.engine.database import open_engine
from finops.engine.day_range import DayRange
from finops.pipeline import ranges
from finops.store import data_folder
from finops.store.data_folder import DataFolder

MONDAY, TUESDAY, WEDNESDAY = DAYS = [date(2026, 3, day) for day in (2, 3, 4)]
HELD = {MONDAY: {"a": 1, "b": 2}, TUESDAY: {}, WEDNESDAY: {"b": 5}}
USED = {MONDAY: {"a": 1}, TUESDAY: {"b": 7}, WEDNESDAY: {"a": 3}}


@pytest.fixture
def days(monkeypatch):
    for name in ("held", "used"):
        monkeypatch.setitem(INPUT_TABLES, name, f"create table {name} (pod varchar, gpus integer);")
    tables = {
        day: {
            name: [{"pod": pod, "gpus": gpus} for pod, gpus in amounts[day].items()]
            for name, amounts in (("held", HELD), ("used", USED))
        }
        for day in DAYS
    }
    with open_engine(is_large=False) as engine:
        days = DayRange(engine, DAYS)
        days.provide_rows(tables)
        yield days


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("select count(*) from held", [[2], [0], [1]]),
        ("select coalesce(sum(gpus), -1) from held", [[3], [-1], [5]]),
        ("select pod from used anti join held using (pod)", [[], ["b"], ["a"]]),
        ("select pod from used where pod not in (select pod from held)", [[], ["b"], ["a"]]),
        ("select pod from held full join used using (pod)", [["a", "b"], ["b"], ["a", "b"]]),
        ("select sum(gpus) over () from held", [[3, 3], [], [5]]),
        ("select pod from held order by gpus desc limit 1", [["b"], [], ["b"]]),
        ("select gpus + (select max(gpus) from held) from used", [[3], [None], [8]]),
        ("select held.gpus from used asof left join held on used.gpus >= held.gpus", [[1], [None], [None]]),
        ("select pod from held except select pod from used", [["b"], [], ["b"]]),
        ("select 'x' union all select pod from held", [["a", "b", "x"], ["x"], ["b", "x"]]),
        ("select 1", [[1], [1], [1]]),
        (
            "with recursive down as (select gpus from used union all select gpus - 3 from down where gpus > 3) "
            "from down",
            [[1], [1, 4, 7], [3]],
        ),
    ],
)
def test_a_rule_sees_only_its_own_day(days, monkeypatch, rule, expected):
    monkeypatch.setitem(RELATIONS, "rule", Relation(Path(), rule))
    assert [[value for row in days.read("rule", day) for value in row.values()] for day in DAYS] == expected


def test_a_query_is_skipped_on_the_days_on_which_its_guard_has_no_rows(days, monkeypatch):
    monkeypatch.setitem(RELATIONS, "rule", Relation(Path(), "-- Skipped without held.\nselect pod from used"))
    monkeypatch.setitem(OUTPUT_TABLES, "rule", "create table rule (pod varchar);")
    assert [days.read("rule", day) for day in DAYS] == [[{"pod": "a"}], [], [{"pod": "a"}]]


def test_each_day_gets_a_file_with_its_own_rows_or_none(days, tmp_path):
    paths = {day: tmp_path / f"{day}.parquet" for day in DAYS}
    days.write("held", paths, is_sorted=True)
    assert [pq.read_table(path).to_pydict() for path in paths.values()] == [
        {"pod": ["a", "b"], "gpus": [1, 2]},
        {"pod": [], "gpus": []},
        {"pod": ["b"], "gpus": [5]},
    ]
    days.provide_files("again", {day: paths[day] for day in (WEDNESDAY, MONDAY)})
    assert [len(days.read("again", day)) for day in DAYS] == [2, 0, 1]


def test_small_days_share_a_range_and_a_large_day_has_its_own(estate, monkeypatch):
    monkeypatch.setattr(ranges, "_MOST_BYTES", 10)
    monkeypatch.setattr(data_folder, "_LARGE_DAY_BYTES", 6)
    monkeypatch.setattr(ranges, "_MOST_DAYS", 3)
    estate.write()
    data, sizes = DataFolder(Workspace.open(estate.root)), [4, 6, 1, 7, 0, 0, 0, 0]
    days = [date(2026, 3, number) for number in range(1, 9)]
    for day, size in zip(days, sizes, strict=True):
        path = data.partition("sample", "c1", day).path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"x" * size)
    found = [[day.day for day in some] for some in ranges.ranges(data, days)]
    assert found == [[1, 2], [3], [4], [5, 6, 7], [8]]
