"""The tables of the workspace's `sql/`, through the commands. `a` pays 24 a day, and 120 is idle."""

import json

import pyarrow.parquet as pq

from finops.publish.custom import tables
from finops.store.digests import stamp
from tests.support.estate import NEXT_DAY, moment, near
from tests.support.month_end import APRIL, MARCH, price

SHARES = "-- Each team's share.\nselect team, sum(total_cost) / 144 as share from team_cost group by team;\n"


def write(estate, **files):
    for name, sql in files.items():
        estate.put(f"sql/{name}.sql", sql)


def built(estate):
    return sorted(name for (name,) in estate.sql("select table_name from duckdb_tables where schema_name = 'custom'"))


def test_each_change_of_a_file_reaches_the_warehouse_and_parquet(ran, tmp_path):
    folder, warehouse = tmp_path / "tables", ran.root / "data/finops.duckdb"
    write(ran, shares=SHARES, order="pivot custom.shares on team using first(share)")
    write(ran, big="select sum(range + 9007199254740993) as whole from range(1)", a_share='select a from "order"')
    ran.put("sql/shares.sql~", "")
    outcome = ran.cli_run()
    assert (outcome.code, outcome.err.split(". ")[0]) == (0, "Warning: Not read as a query: sql/shares.sql~")
    assert ran.one("from custom.a_share") == near(1 / 6)
    assert ran.one("select comment from duckdb_tables() where table_name = 'shares'") == "Each team's share."
    for name in ("shares", "custom.shares"):
        rows = json.loads(ran.cli("query", f"from {name}", "--format", "json").out)
        assert {row["team"]: row["share"] for row in rows} == near({"a": 1 / 6, "__idle__": 5 / 6})
    assert ran.cli("export", "--to", "parquet", folder).code == 0
    assert pq.read_table(folder / "custom_big.parquet").to_pylist() == [{"whole": 2**53 + 1}]
    assert pq.read_metadata(folder / "custom_shares.parquet").metadata[b"description"] == b"Each team's share."

    before = stamp(warehouse)
    assert (ran.cli_run().code, stamp(warehouse)) == (0, before)

    exports = stamp(ran.root / "focus_exports/2026-03")
    write(ran, shares=SHARES.replace("144", "48"))
    (ran.root / "sql/big.sql").rename(ran.root / "sql/large.sql")
    (folder / "custom_kept.parquet").write_bytes((folder / "custom_big.parquet").read_bytes())
    assert (ran.cli_run().code, ran.one("from custom.a_share")) == (0, near(1 / 2))
    assert stamp(ran.root / "focus_exports/2026-03") == exports
    ran.cli("export", "--to", "parquet", folder)
    names = sorted(path.stem.removeprefix("custom_") for path in folder.glob("custom_*"))
    assert names == ["a_share", "kept", "large", "order", "shares"]

    ran.pod("job", gpus=1, team="a", day=NEXT_DAY)
    assert (ran.cli_run(first=NEXT_DAY).code, ran.one("from custom.a_share")) == (0, near(1))

    (ran.root / "sql").rename(ran.root / "away")
    assert (ran.cli_run().code, built(ran)) == (0, [])


def test_a_query_that_fails_costs_only_its_table_and_its_readers(ran, monkeypatch):
    write(ran, shares=SHARES, typo="select 1")
    assert (ran.cli_run().code, built(ran)) == (0, ["shares", "typo"])
    monkeypatch.setattr(tables, "MOST_ROWS", 1000)
    ran.settings["memory_limit"] = "256MiB"
    ran.pod("job", gpus=1, team="a", day=NEXT_DAY)
    faults = {
        "typo": ("-- Coût, é é é.\nselect team,\n  costs\nfrom team_cost", 'line 3: Referenced column "costs"'),
        "reader": ("select 1\nfrom typo", "line 2: left out until custom.typo is mended"),
        "wide": ("pivot team_cost\non team\nusing sum(costs)", 'line 3: Referenced column "costs"'),
        "late": ("select 1,\n  team::integer from team_cost", "line 2: Could not convert string"),
        "file": (f"\nfrom read_text('{ran.root}/finops.yaml')", "line 2: a query cannot read or write files"),
        "rows": ("from range(1e15::bigint)", "line 1: the query gives over 1,000 rows"),
        "memory": ("select list(range) from range(1e10::bigint)", "line 1: the query needs more than memory_limit"),
        "text": ("select repeat('x', 3e9::bigint)", "line 1: the query needs more than memory_limit"),
        "newer": ("select [1::bignum] as n", "line 1: n is a BIGNUM[], which DuckDB 1.0 cannot read"),
    }
    write(ran, **{name: sql for name, (sql, _) in faults.items()})
    outcome = ran.cli_run(first=NEXT_DAY)
    assert (outcome.code, built(ran), "Overview:" in outcome.out) == (1, ["shares"], True)
    assert [name for name, (_, said) in faults.items() if f"sql/{name}.sql, {said}" not in outcome.err] == []
    assert ran.teams() == near({"a": 48, "__idle__": 240})
    assert ran.one("select share from custom.shares where team = 'a'") == near(1 / 3)


def test_a_query_is_stopped_at_the_limit_and_tried_again(ran, monkeypatch):
    write(ran, slow="select sleep_ms(2500) is null as done")
    with monkeypatch.context() as patch:
        patch.setattr(tables, "MOST_SECONDS", 1)
        outcome = ran.cli_run()
    assert (outcome.code, "sql/slow.sql, line 1: the query was stopped after 1 seconds" in outcome.err) == (1, True)
    assert (ran.cli_run().code, built(ran)) == (0, ["slow"])


def test_a_fault_fails_every_run_and_no_close(estate, clock):
    estate.settings |= {"start": MARCH, "until": APRIL}
    estate.pod("job", gpus=1, team="a", day=MARCH)
    write(estate, months="select month, status from periods", broken="select from where")
    outcome = price(estate, MARCH).cli("close", "2026-03")
    assert (outcome.code, outcome.err[:31]) == (0, "Warning: sql/broken.sql, line 1")
    assert estate.sql("from custom.months") == [("2026-03-01", "closed")]
    clock(moment(12, MARCH))
    outcome = estate.cli("run")
    assert (outcome.out[:18], outcome.code) == ("Nothing to run yet", 1)
    assert outcome.err.startswith("Error: sql/broken.sql, line 1: syntax error")
    assert estate.cli("verify").code == 0
