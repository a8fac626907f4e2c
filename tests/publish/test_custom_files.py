"""Which files of the workspace's `sql/` become tables, and what each one reads."""

import pytest

from finops.publish.custom.files import read_queries
from tests.conftest import ROOT

TEXT = "-- Coût per team,\n-- in €.\n\n-- Not this.\nselect 'a;\nb' as text\nfrom team_cost; -- done\n"


def read(root, files):
    for name, content in files.items():
        (path := root / "sql" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_queries(root)


@pytest.mark.parametrize(
    ("sql", "reads"),
    [
        ('from A, Custom."B", main.ledger, finops.focus, finops.custom.a', "a b focus ledger"),
        ("with a as (from b), ledger as (from a) from ledger", "b"),
        ("with ledger as (from ledger), x as (from a) from ledger, x", "a ledger"),
        ("with a as (select 1) from custom.a", "a"),
        ("from (with a as (select 1) from a), a", "a"),
        ("with recursive x as (from a union all from x) from x", "a"),
        ("select ledger, 'from focus', (select 1 from b) from a -- from waste", "a b"),
        ("pivot a on coverage using sum(b) group by x order by 1;", "a"),
        (
            "pivot a join b using (k) join ledger on true on k in (from focus) using sum(v)",
            "a b focus ledger",
        ),
        ("with x as (pivot a on k) pivot x on k using first(v)", "a"),
        ("from a pivot (sum(v) for k in (1)) join (pivot b on k) on true", "a b"),
        ("unpivot a on columns(*)", "a"),
        ("values (1)", ""),
    ],
)
def test_a_query_reads_what_duckdb_would_bind(tmp_path, sql, reads):
    queries = read(tmp_path, {"x.sql": sql, "a.sql": "select 1", "b.sql": "select 1"})
    found = queries.by_name["x"]
    assert (queries.faults, sorted([*found.published, *found.custom])) == ([], reads.split())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_file_is_read_as_people_save_it(tmp_path, encoding, ending):
    saved = read(tmp_path / "saved", {"x.sql": TEXT.replace("\n", ending).encode(encoding)})
    assert saved == read(tmp_path / "clean", {"x.sql": TEXT})
    assert (saved.faults, saved.by_name["x"].description) == ([], "Coût per team, in €.")


@pytest.mark.parametrize(
    ("sql", "description"),
    [("/**\n * One\n * two.\n */ select 1 -- No.", "One two."), ("select '-- No.' -- Yes.", "Yes."), ("select 1", "")],
)
def test_the_first_comment_is_the_description(tmp_path, sql, description):
    assert read(tmp_path, {"x.sql": sql}).by_name["x"].description == description


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("-- ééééééééé\nselect 1\nfrom where\n\n", 'line 3: syntax error at or near "where"'),
        ("select 1,\n'open", "line 2: unterminated string"),
        ("select 1\n/* open\n", "line 2: unterminated /* comment"),
        ("select 1\nfrom\n\n", "line 2: syntax error"),
        ("-- Later.", "line 1: there is no query"),
        ("select 1;\n\nselect 2", "line 3: a file must hold one query"),
        ("\ndelete from ledger", "line 2: a file must hold one query"),
        ("with x as (delete from ledger returning *) from x", "line 1: a file must hold one query"),
        ("copy (pivot ledger on team) to 'out.csv'", "line 1: a file must hold one query"),
        ("create table x as select 1", "line 1: a file must hold one query"),
        ("select 1\nfrom 'teams.csv'", "line 2: teams.csv is neither a published table nor a query"),
        ("pivot\nteam_costs on team", "line 2: team_costs is neither"),
        ("from custom.ledger", "line 1: custom.ledger is neither"),
        ("from query_table('ledger')", "line 1: a table's name is given as a text"),
        ("select 1\nfrom x", "line 2: x reads x, which is a circle"),
        (b"PK\3\4\0\0\0\0\0", "line 1: this is not plain text"),
        pytest.param(" " * 2**20 + "select 1", "line 1: a query must be a plain file of at most 1 MiB", id="large"),
        pytest.param("select " + "1 + " * 900 + "1", "line 1: the query is nested too deeply", id="deep"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, sql, said):
    queries = read(tmp_path, {"x.sql": sql})
    [fault] = queries.faults
    assert (str(fault)[: len(said) + 11], queries.by_name["x"].sql) == (f"sql/x.sql, {said}", "")


def test_no_file_is_passed_over_in_silence(tmp_path):
    names = ["Fine.SQL", "sub/deep.sql", "GPU hours-2.sql", "ledger.sql", "twice.sql", "sub/Twice.sql", "README.md"]
    names += ["fine.sql~", "fine.sql.txt", ".fine.sql.swp", ".old/fine.sql", ".DS_Store", "..data/deep.sql"]
    circle = {"a.sql": "from b", "b.sql": "\nfrom custom.c", "c.sql": "from a", "after.sql": "from a"}
    (tmp_path / "sql").mkdir()
    (tmp_path / "sql/gone.sql").symlink_to("nowhere")
    queries = read(tmp_path, dict.fromkeys(names, "select 1") | circle)
    assert [name for name, query in queries.by_name.items() if query.sql] == ["deep", "fine", "after"]
    assert queries.unread == ["sql/.fine.sql.swp", "sql/fine.sql.txt", "sql/fine.sql~", "sql/.old/fine.sql"]
    assert list(map(str, queries.faults)) == [
        "sql/GPU hours-2.sql: a table's name has up to 56 of a to z, digits and '_'. Rename the file, as to "
        "gpu_hours_2.sql.",
        "sql/gone.sql: No such file or directory. Let finops read it, or remove it.",
        "sql/ledger.sql: ledger is a published table. Rename the file, as to my_ledger.sql.",
        "sql/twice.sql, sql/sub/Twice.sql: each would be the table custom.twice. Rename all but one.",
        "sql/a.sql, line 1; sql/b.sql, line 2; sql/c.sql, line 1: a reads b reads c reads a, which is a circle. "
        "Take one of these reads out.",
    ]


def test_a_checkout_that_is_a_workspace_has_no_queries(tmp_path):
    assert read_queries(ROOT) == read_queries(tmp_path)
