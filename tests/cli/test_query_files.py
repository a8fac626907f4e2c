"""`finops query --file`, and how a MAP prints."""

import csv
import json
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from finops.config.spreadsheet import Spelling
from finops.query.column_types import AmbiguousError, typed_column
from tests.conftest import one_job


@pytest.fixture
def ask(built_once, tmp_path, monkeypatch):
    estate = built_once(one_job)
    monkeypatch.chdir(tmp_path)

    def run(sql, *files, output="json"):
        return estate.cli("query", sql, "--format", output, *(part for one in files for part in ("--file", one)))

    return run


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_excels_csv_joins(ask, tmp_path, encoding):
    text = "Team;Lead, name;Account;Cost centre;Heads;Fee\r\na;Zoë;0410;4100;3;1.234,50\r\nb;;520;4200;1;2\r\n;;;;;\r\n"
    (tmp_path / "our people.csv").write_bytes(text.encode(encoding))
    sql = "select our_people.*, total_cost / heads as each from our_people join team_cost using (team)"
    outcome = ask(sql, "our people.csv")
    codes = {"Team": "a", "Lead, name": "Zoë", "Account": "0410", "Cost centre": "4100"}
    assert (json.loads(outcome.out), outcome.err) == ([codes | {"Heads": 3, "Fee": 1234.5, "each": 8}], "")


def test_several_files_under_names_of_their_own(ask, tmp_path):
    pq.write_table(pa.table({"team": ["a"], "account": ["0410"]}), tmp_path / "month=3[*].parquet")
    (tmp_path / "ledger.csv").write_text("sep=|\naccount|title\n0410|Research\n410|Other\n")
    sql = "select title, total_cost from team_cost join month_3_ using (team) join titles using (account)"
    outcome = ask(sql, "month=3[*].parquet", "titles=ledger.csv")
    assert json.loads(outcome.out) == [{"title": "Research", "total_cost": 24}]


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["0410", "520"], ",", ["0410", "520"]),
        (["1e5", "2"], ",", ["1e5", "2"]),
        (["+34600", "2"], ",", ["+34600", "2"]),
        (["12345678901234567890"], ",", ["12345678901234567890"]),
        (["0", None, "-7"], ",", [0, None, -7]),
        (["1.234", "1,000"], ",", [Decimal("1.234"), 1000]),
        (["1.234", "0,5"], ";", [1234, Decimal("0.5")]),
        (["01/02/2026", "13/02/2026"], ";", [date(2026, 2, 1), date(2026, 2, 13)]),
        ([None], ",", [None]),
    ],
)
def test_only_plain_numbers_and_dates_stop_being_text(cells, separator, expected):
    assert typed_column(cells, Spelling(), separator).to_pylist() == expected


def test_what_could_be_read_in_two_ways_is_not_guessed(ask, tmp_path):
    with pytest.raises(AmbiguousError, match="date_order"):
        typed_column(["01/02/2026"], Spelling(), ",")
    assert typed_column(["1.234"], Spelling(decimal_mark=","), ";").to_pylist() == [1234]
    (tmp_path / "fees.csv").write_text("team;fee\nA;1.234\n")
    outcome = ask("from fees", "fees.csv")
    assert json.loads(outcome.out) == [{"team": "A", "fee": "1.234"}]
    assert ("fee is read as text" in outcome.err, "join on lower(team)" in outcome.err) == (True, True)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("Team_Cost.csv", b"a\n1\n", "--file my_Team_Cost=Team_Cost.csv"),
        ("x.csv", b"a,b\n1,2\n1,2,3\n", "row 3: more cells"),
        ("x.csv", b'a,b\n1,"2\n', "row 2: not valid CSV"),
        ("x.csv", b"a,A\n1,2\n", "there twice"),
        ("x.csv", b"\n", "is empty"),
        ("x.xlsx", b"PK\3\4", "save a workbook as CSV"),
        ("x.parquet", b"PAR1 cut short", "not a readable Parquet file"),
        ("x.csv", None, "No such file"),
    ],
)
def test_a_file_that_cannot_be_read(ask, tmp_path, name, content, expected):
    if content:
        (tmp_path / name).write_bytes(content)
    outcome = ask("select 1", name)
    assert (outcome.code, outcome.err.count("\n"), expected in outcome.err) == (2, 1, True)


def test_a_named_file_opens_no_other_and_stays_as_it_is(ask, tmp_path):
    for name in ("x.csv", "y.csv"):
        (tmp_path / name).write_text("account\n410\n")
    assert "name it with --file" in ask("from read_csv('y.csv')", "x.csv").err
    assert "read-only" in ask("copy (select 1) to 'x.csv'", "x.csv").err
    assert "already the name of x.csv" in ask("select 1", "x.csv", "x=y.csv").err
    failed = ask("select account = cost_centre from x, team_cost", "x.csv").err
    assert ("NAME::varchar" in failed, "account BIGINT" in failed) == (True, True)
    assert (tmp_path / "x.csv").read_text() == "account\n410\n"


def test_a_map_prints_in_every_format(ask):
    sql, tags = "select map {'customer': 'a\"b', 'product': 'é'} as tags", {"customer": 'a"b', "product": "é"}
    assert json.loads(ask(sql).out) == [{"tags": tags}]
    [row] = csv.DictReader(ask(sql, output="csv").out.splitlines())
    assert json.loads(row["tags"]) == tags
    assert ask(sql, output="table").out.splitlines()[2].strip() == 'customer=a"b, product=é'
