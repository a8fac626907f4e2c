"""The commands, as a user types them."""

import io
import json
import re
import signal
import subprocess
import sys
import time
from decimal import Decimal

import duckdb
import pytest

from finops import schema
from finops.cli.options import as_typed
from finops.common.days import DAY as ONE_DAY
from finops.common.days import today
from finops.common.errors import FinopsError
from finops.common.figures import whole_cents
from finops.render.rows import json_text, print_rows
from tests.conftest import ROOT
from tests.support import servers
from tests.support.estate import DAY, NEXT_DAY, finops, moment, near


def test_a_run_ends_with_a_summary(estate):
    estate.serve()
    estate.request(team="[bold]\x1b[2J", tokens=(12_000_000, 0))
    estate.request(model_id="mystery")
    outcome = estate.cli_run()
    lines = [line.split() for line in outcome.out.splitlines()]
    assert outcome.code == 0
    assert ["[bold]\\x1b[2j", "0.00", "24.00", "0.00", "24.00"] in lines
    assert ["Total", "144.00"] in lines
    assert ["Nobody", "Unallocated", "box", "72.00", "120.00"] in lines
    assert ["llm", "March", "2026", "2.000", "12.000", "0.00", "24.00", "24.00"] in lines
    assert ["error", "unmapped_model", "g1/mystery", "1"] in lines


def test_printed_lines_add_up():
    assert whole_cents([Decimal("3.334"), Decimal("3.333"), Decimal("3.333")]) == [
        Decimal(cents) / 100 for cents in (334, 333, 333)
    ]


def test_without_dates_the_look_back_and_the_missing_days_are_run(estate, clock):
    clock(moment(2, "2026-03-07"))
    days = [str(today() - ONE_DAY * back) for back in (5, 4, 3, 2, 1)]
    estate.settings |= {"start": days[0], "schedule": {"lookback_days": 2}}
    estate.heartbeat(*days)
    estate.run(days[1], days[3], depth="settled")
    for day in days:
        estate.pod("late", gpus=1, day=day)
    estate.write()
    assert estate.cli("run").code == 0
    assert estate.sql("select day from workload_cost order by 1") == [(day,) for day in days if day != days[1]]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--from", "2 March"], "not a day"),
        (["--from", NEXT_DAY, "--to", DAY], "is before --from"),
        (["--from", "2026-02-01", "--to", DAY], "before `start"),
        (["--from", "2199-01-01", "--allow-gaps"], "has not begun"),
        (["--offline", "--replace-inputs"], "Use one of them"),
    ],
)
def test_bad_usage(estate, arguments, expected):
    estate.settings["start"] = "2026-03-01"
    estate.write()
    outcome = estate.cli("run", *arguments)
    assert (outcome.code, expected in outcome.err) == (2, True)


def test_a_day_that_fails_publishes_none_of_its_run(ran):
    before = ran.published()
    ran.pod("more", gpus=1, team="b")
    ran.pod("job", node="new", day=NEXT_DAY)
    outcome = ran.cli_run(last=NEXT_DAY)
    assert (outcome.code, outcome.err.count("\n"), "new (cluster c1)" in outcome.err) == (1, 1, True)
    assert ran.published() == before


def test_a_price_missing_on_a_later_day_is_a_configuration_error(ran):
    ran.hardware["classes"]["box"]["opex_per_year"] = {"support": [{"from": DAY, "value": 0}]}
    ran.nodes.append(f"c1,n2,box,lab,{NEXT_DAY},,,5 CHF")
    outcome = ran.cli_run(last=NEXT_DAY)
    assert (outcome.code, "no CHF" in outcome.err) == (2, True)


def test_an_exports_folder_that_cannot_be_written_leaves_the_warehouse(ran):
    before = ran.tables()
    ran.put("file", "")
    ran.settings["exports_dir"] = "file/exports"
    ran.pod("more", gpus=1, team="b")
    outcome = ran.cli_run()
    assert (outcome.code, "file/exports" in outcome.err, "Traceback" in outcome.err) == (1, True, False)
    assert ran.tables() == before


def test_the_workspace_can_be_named_in_three_ways(ran, monkeypatch, tmp_path):
    query = ["query", "select count(*) as days from periods", "--format", "csv"]
    monkeypatch.chdir(tmp_path)
    assert (finops(*query).code, "finops init" in finops(*query).err) == (2, True)
    assert finops("--workspace", ran.root, *query).out == "days\n1\n"
    monkeypatch.setenv("FINOPS_WORKSPACE", str(ran.root))
    assert finops(*query).out == "days\n1\n"
    monkeypatch.delenv("FINOPS_WORKSPACE")
    monkeypatch.chdir(ran.root)
    assert finops(*query).out == "days\n1\n"


def test_query_formats(ran):
    sql = "select day, '=' || team as team, total_cost / 64 as ratio, total_cost, null as nothing"
    sql += " from team_cost where team = 'a'"
    assert json.loads(ran.cli("query", sql, "--format", "json").out) == [
        {"day": DAY, "team": "=a", "ratio": 0.375, "total_cost": 24, "nothing": None}
    ]
    assert ran.cli("query", sql, "--format", "csv").out.splitlines()[1] == f"{DAY},'=a,0.375,24,"
    assert ran.cli("query", sql).out.splitlines()[2].split() == [DAY, "=a", "0.375", "24", "NULL"]
    assert "2026-03-02T00:00:00Z" in ran.cli("query", "select min(ChargePeriodStart) from focus").out


@pytest.mark.parametrize(
    "sql",
    [
        "drop table focus",
        "copy team_cost to 'out.csv'",
        "from read_text('finops.yaml')",
        "select 1; select 2",
        "copy (pivot team_cost on team) to 'out.csv'",
        "create temp table wide as pivot team_cost on team",
        "explain analyze create temp table one as select 1",
        "with gone as (delete from team_cost returning *) from gone",
        "selec",
        "from nope",
    ],
)
def test_query_only_reads_the_warehouse(ran, monkeypatch, sql):
    monkeypatch.chdir(ran.root)
    before = ran.published()
    outcome = ran.cli("query", sql)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert ran.published() == before
    assert not (ran.root / "out.csv").exists()


def test_help_and_query_do_not_import_dagster(ran):
    asked = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "finops", "--help"], text=True, capture_output=True
    )
    assert ("typer" in asked.stderr, "dagster" in asked.stderr) == (True, False)
    command = [sys.executable, "-X", "importtime", "-m", "finops", "query", "select 1", "--workspace", ran.root]
    imports = subprocess.run(command, text=True, capture_output=True, check=True).stderr
    assert ("duckdb" in imports, "dagster" in imports) == (True, False)


def test_init_writes_a_valid_workspace_and_overwrites_nothing(tmp_path):
    assert finops("init", tmp_path).code == 0
    assert "h100-4x" in finops("price", "--workspace", tmp_path).out
    (tmp_path / "finops.yaml").write_text("mine")
    assert (finops("init", tmp_path).code, finops("demo", tmp_path).code) == (2, 2)
    assert (tmp_path / "finops.yaml").read_text() == "mine"


def test_every_table_and_column_is_described(ran):
    for catalogue in ("duckdb_tables()", "duckdb_columns()"):
        assert ran.one(f"select count(*) > 10, bool_and(comment is not null) from {catalogue} where not internal") == (
            True,
            True,
        )


def test_every_finding_is_declared():
    sql = "".join(path.read_text() for path in (ROOT / "sql").rglob("*.sql"))
    declared = {entry.code for entry in schema.finding_codes()}
    python = "".join(path.read_text() for path in (ROOT / "finops").rglob("*.py"))
    remarks = set(re.findall(r'Remark\(\s*"(\w+)"', python))
    assert {code for code in declared if f"'{code}'" not in sql} <= remarks <= declared
    assert {line.split("'")[1] for line in sql.splitlines() if "' as code" in line} <= declared


def test_an_analyst_who_holds_the_warehouse_open_blocks_nothing(ran):
    ran.pod("more", gpus=1, team="b")
    ran.write()
    with duckdb.connect(ran.root / "data/finops.duckdb", read_only=True) as analyst:
        command = [sys.executable, "-m", "finops", "run", "--from", DAY, "--to", DAY, "--workspace", ran.root]
        runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
        assert [run.wait() for run in runs] == [0, 0]
        assert analyst.execute("select count(*) from team_cost").fetchone() == (2,)
    assert ran.teams() == near({"a": 24, "b": 24, "__idle__": 96})


def test_whatever_is_derived_is_rebuilt(ran):
    before = ran.tables()
    for pattern in (
        "data/usage/*/*/pod_holding.parquet",
        "data/facts/*/*/holding.parquet",
        "data/ledger/*/*/team_cost.parquet",
    ):
        [path] = ran.root.glob(pattern)
        path.write_bytes(b"x" * path.stat().st_size)
    (ran.root / "data/finops.duckdb").unlink()
    (ran.root / "focus_exports/2026-03/teams/a/focus.csv").unlink()
    assert ran.run(offline=True).tables() == before
    assert (ran.root / "focus_exports/2026-03/teams/a/focus.csv").exists()


def test_a_newer_format_is_refused(ran):
    ran.put("data/format.json", '{"format_version": 99}')
    with pytest.raises(FinopsError, match=r"format 99.*Upgrade finops"):
        ran.run()


@pytest.mark.parametrize("source", ["prometheus", "gateway"])
@pytest.mark.on_demand
@pytest.mark.shared_range
def test_stored_inputs_are_not_replaced_by_nothing_unless_gaps_are_allowed(estate, source):
    estate.serve()
    estate.request()
    estate.dcgm(1, pod="serving")
    stored = estate.run().root / "data/inputs"
    before = {path: path.read_bytes() for path in stored.glob("[rs]*/*/*.parquet")}
    (estate.cluster["prometheus"] if source == "prometheus" else estate.settings["gateways"][0])["files"] = "mistyped"
    with pytest.raises(FinopsError, match="what is stored was not replaced"):
        estate.run(replace_inputs=True)
    assert {path: path.read_bytes() for path in stored.glob("[rs]*/*/*.parquet")} == before
    assert estate.run(offline=True).sql("select distinct status from coverage") == [("complete",)]
    estate.run(replace_inputs=True, allow_gaps=True)
    assert estate.one("select kind from coverage where status = 'missing'") == source


def test_a_folder_that_is_not_ours_is_not_replaced(estate):
    estate.heartbeat()
    invoice = estate.put("focus_exports/2026-03/invoice.txt", "mine")
    assert (estate.cli_run().code, invoice.read_text()) == (2, "mine")


def test_an_interrupted_run_says_so(estate):
    with servers.serving(lambda _: time.sleep(30)) as server:
        estate.cluster["opencost"] = {"url": server.url}
        estate.write()
        command = [sys.executable, "-m", "finops", "run", "--from", DAY, "--to", DAY, "--workspace", estate.root]
        run = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        servers.wait_until(lambda: server.seen, "the first request")
        run.send_signal(signal.SIGTERM)
        errors = run.communicate()[1]
    assert (run.returncode, errors.count("\n"), "was interrupted" in errors) == (1, 1, True)


@pytest.mark.parametrize(
    "sql",
    [
        "pivot team_cost on team using sum(total_cost) group by day",
        "/* é; */ with wide as (pivot team_cost on team using sum(total_cost) group by day) from wide; -- ;",
    ],
)
def test_query_pivots(ran, sql):
    assert ran.cli("query", sql, "--format", "csv").out == f"day,__idle__,a\n{DAY},120,24\n"
    assert ran.cli("query", f"explain analyze {sql}").code == 0


@pytest.mark.parametrize("encoding", ["ascii", "latin-1", "utf-8"])
def test_json_and_csv_keep_every_name_in_any_locale(monkeypatch, encoding):
    name, out = "zoë 検索 🙂", io.TextIOWrapper(io.BytesIO(), encoding, "backslashreplace", write_through=True)
    monkeypatch.setattr(sys, "stdout", out)
    print(json_text(name))
    print_rows([name], [[name]], "json")
    print_rows(["team"], [[name]], "csv")
    document, rows, _, row = out.buffer.getvalue().decode().splitlines()
    assert (json.loads(document), json.loads(rows), row) == (name, [{name: name}], name)
    assert as_typed(name.encode().decode("ascii", "surrogateescape")) == name
