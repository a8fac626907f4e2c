"""Publishing to a real PostgreSQL, as a user who owns one schema and has no other right."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal

import pytest
from psycopg.conninfo import make_conninfo

from finops import schema
from finops.common.errors import FinopsError
from finops.config.workspace import Workspace
from finops.doctor.postgres import try_database
from finops.publish.bi import months, publication
from finops.publish.bi.postgres import publish_to_postgres
from tests.conftest import ROOT
from tests.publish.bi.conftest import FIRST, MARCH, SECOND, TOTALS, edit_warehouse, forget_the_late_log, publish
from tests.support import servers
from tests.support.estate import Estate, near
from tests.support.month_end import done, month_end, price

pytestmark = pytest.mark.xdist_group("bi")

RAISE = f"update team_cost set total_cost = total_cost + 1 where team = 'vision' and day = '{SECOND}'"
WAITING = "select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"


def refusal(estate):
    estate.write()
    outcome = estate.cli("export", "--to", "postgres")
    assert "CANARY" not in outcome.out + outcome.err
    assert outcome.err.count("\n") == 1, outcome.err
    return outcome.code, outcome.err


def test_every_value_and_comment_arrives(estate, published):
    with published.connect("finance") as connection, estate.warehouse() as warehouse:
        connection.execute("set timezone = 'UTC'")
        for name, table in schema.tables().items():
            theirs = connection.execute(f"select * from finops.{name}").fetchall()
            ours = warehouse.execute(f"from {name}").fetchall()
            assert len(theirs) == len(ours)
            assert all(row in ours for row in theirs), name
            assert all(row in theirs for row in ours), name
            comments = f"""select col_description('finops.{name}'::regclass, place)
                from generate_series(0, {len(table.columns)}) as place"""
            said = [text for (text,) in connection.execute(comments)]
            assert said == [table.description, *(column.description for column in table.columns)]
    assert published.teams() == near(TOTALS)
    by_tag = "select sum(cost) from finops.tagged_cost where tags ->> 'product' = 'chat'"
    assert published.sql(by_tag, "finance") == [(72,)]


def test_only_what_differs_is_replaced(estate, database, monkeypatch):
    versions = f"select xmin::text from finops.team_cost where day = '{MARCH}'"
    before = database.sql(versions)
    assert "no month has changed" in done(estate, "export", "--to", "postgres")
    # No amount changes in team_cost: two teams swap their cost centres. A text keeps apart from a null.
    exact = "12345678901234567890.123456789012345678"
    edit_warehouse(
        estate,
        f"""update team_cost set cost_centre = if(team = 'rival', 'vision', 'rival')
            where day = '{FIRST}' and team in ('rival', 'vision');
        update bill_lines set cost = '{exact}', cover = '', line_item = e'\\\\.\\n"a",' || chr(0) where team = 'rival';
        update tagged_cost set tags = map {{'product': 'a' || chr(0)}} where workload = 'train' and day = '{FIRST}'""",
    )
    monkeypatch.setattr(months, "_BATCH_ROWS", 5)
    # April has 6 teams on each day, and 2 lines of bills, which view_bills has too.
    rows = 12 + 2 + 2 + estate.one(f"select count(*) from tagged_cost where day >= '{FIRST}'")
    assert publish(estate) == (["2026-04"], rows, rows)
    assert database.sql(versions) == before
    assert database.sql(f"select team from finops.team_cost where day = '{FIRST}' and cost_centre = 'rival'") == [
        ("vision",)
    ]
    assert database.sql("select cost, cover, line_item from finops.bill_lines order by team") == [
        (7, None, None),
        (Decimal(exact), "", '\\.\n"a",\ufffd'),
    ]
    assert database.sql("select cost from finops.tagged_cost where tags ->> 'product' = 'a\ufffd'") == [(24,)]


def test_a_month_that_vanishes_is_removed(estate, database):
    edit_warehouse(estate, ";".join(
        f"delete from {name} where {table.dated_by} >= '{FIRST}'" for name, table in schema.tables().items()
    ))  # fmt: skip
    estate.settings["postgres"]["viewers"] = {}
    assert publish(estate)[:2] == (["2026-04"], 0)
    assert sum(database.teams().values()) == near(144 + 5)
    assert database.sql("select distinct month::text from finops._months") == [("2026-03-01",)]


def test_what_was_changed_in_the_database_heals(estate, database):
    database.sql(
        f"""truncate finops.bill_lines, finops._roles; drop table finops.waste; drop table finops._team_days cascade;
        update finops.team_cost set total_cost = 0 where day = '{MARCH}';
        insert into finops.ledger (day, team, cost) values ('2020-01-01', 'vision', 1);
        alter table finops.workload_cost drop workload;
        alter table finops.findings disable row level security;
        alter table finops.ledger no force row level security; drop policy finops_publisher on finops.team_cost;
        alter policy finops_access on finops.model_cost using (true)"""
    )
    assert publish(estate)[0] == ["2020-01", "2026-03", "2026-04"]
    assert database.teams() == near(TOTALS)
    healed = """select
        (select sum(cost) from finops.ledger), (select string_agg(distinct workload, ',') from finops.workload_cost),
        (select count(*) from finops.findings), (select count(*) from finops.model_cost),
        (select sum(cost) from finops.waste)"""
    assert database.sql(healed, "vision_bi") == [(72, "notebook", 0, 0, near(48, 0.1))]
    assert database.sql("select sum(cost) from finops.bill_lines", "finance") == [(18,)]


def test_a_later_release_keeps_views_and_grants_and_hides_its_new_table(estate, database, monkeypatch):
    database.sql(
        """create view public.mine as select team, total_cost from finops.team_cost;
        grant usage on schema finops to stranger; grant select on finops.team_cost to stranger"""
    )
    costs = schema.tables()["team_cost"]
    added = schema.Column("later_cost", "money", "It's new.", formerly="2")
    monkeypatch.setitem(schema.tables(), "team_cost", replace(costs, columns=[*costs.columns, added]))
    monkeypatch.setitem(schema.tables(), "later", schema.Table("later", "New.", costs.key, costs.columns))
    edit_warehouse(estate, "create table later as from team_cost")
    monkeypatch.setattr(publication, "_LOCK_WAIT", "50ms")
    with database.connect("finance") as reader:
        reader.execute("select from finops.team_cost")
        assert "End the long transactions" in refusal(estate)[1]
    publish(estate)
    assert database.sql("select sum(later_cost) from finops.team_cost", "vision_bi") == [(3 * 2,)]
    assert database.sql("select sum(total_cost)::float from public.mine") == [(near(460),)]
    assert database.sql("select has_table_privilege('finops.team_cost', 'select')", "stranger") == [(True,)]
    seen = [database.sql("select count(*) from finops.later", role) for role in ("finance", "vision_bi")]
    assert seen == [[(3 * 6,)], [(0,)]]


def test_readers_go_on_and_a_second_publisher_waits_for_the_newest(estate, database):
    """The first is held up at its last statement, with all its rows written."""
    edit_warehouse(estate, RAISE)
    workspace = Workspace.open(estate.root)
    with ThreadPoolExecutor() as pool, database.connect("finance") as reader, database.connect() as obstacle:
        reader.execute("select from finops.team_cost")
        obstacle.execute("select from finops._publication for update")
        runs = []
        for waiting in (1, 2):
            runs.append(pool.submit(publish_to_postgres, workspace))
            servers.wait_until(lambda count=waiting: database.sql(WAITING) == [(count,)], "a publisher", pause=0.1)
        assert database.teams("vision_bi") == {"vision": 72}
        newer = estate.copy_to(estate.root.with_name("newer"))
        edit_warehouse(newer, RAISE)
        (newer.root / "data/finops.duckdb").replace(estate.root / "data/finops.duckdb")
        del estate.settings["postgres"]["viewers"]["science_bi"]
        estate.write()
        obstacle.rollback()
        # April has 12 rows in team_cost, and 7 in view_teams.
        assert [run.result().written for run in runs] == [12 + 7, 12 + 7]
    assert database.teams() == near(TOTALS | {"vision": 74})
    assert database.sql("select from finops._roles where role = 'science_bi'") == []


@pytest.mark.parametrize(
    ("action", "said"),
    [
        ("raise 'disk full'", "answered: disk full. Mend that"),
        ("perform pg_terminate_backend(pg_backend_pid()), pg_sleep(9)", "Its tables are whole"),
        ('new."BilledCost" = 0', "2026-04 of focus does not add up as in the warehouse"),
    ],
)
def test_a_failure_in_the_last_table_changes_nothing(estate, database, action, said):
    database.sql(
        f"""create function public.fault() returns trigger language plpgsql as $$ begin {action}; return new; end $$;
        create trigger fault before insert on finops.focus for each row execute function public.fault()"""
    )
    edit_warehouse(estate, f"{RAISE}; delete from focus where x_RowKind = 'Bill'")
    before = estate.published()
    code, message = refusal(estate)
    assert (code, said in message) == (1, True), message
    assert (database.teams(), estate.published()) == (near(TOTALS), before)


def test_what_is_not_ours_is_left_alone(estate, empty):
    empty.sql("create table finops.ledger as select 1 as mine", "publisher")
    code, message = refusal(estate)
    assert (code, "finops did not make, under names that it needs: ledger." in message) == (2, True)
    assert empty.sql("select tablename from pg_tables where schemaname = 'finops'") == [("ledger",)]
    assert empty.sql("select * from finops.ledger") == [(1,)]


def test_figures_are_not_replaced_by_anothers_or_by_none(estate, database):
    estate.settings["organisation"] = "Other"
    assert "holds the figures of Test, which those of Other would replace" in refusal(estate)[1]
    estate.settings["organisation"] = "Test"
    edit_warehouse(estate, "delete from periods; delete from team_cost")
    assert "has no figures yet" in refusal(estate)[1]
    database.sql("alter table finops.waste alter cost type numeric(12, 2)")
    assert "finops.waste.cost is numeric(12,2), which could change its values" in refusal(estate)[1]
    database.sql("alter table finops.waste owner to stranger")
    assert "another role owns these tables in the schema finops: waste" in refusal(estate)[1]
    assert database.teams() == near(TOTALS)


def test_a_close_is_replaced_only_by_itself(estate, database, tmp_path):
    lost = "has a close of 2026-03 that this workspace has not published"
    record = estate.root / "data/closed/2026-03"
    record.rename(tmp_path / "backup")
    assert lost in refusal(estate)[1]
    assert [lost in advice.text for advice in try_database(Workspace.open(estate.root))] == [True]
    assert lost in estate.cli("close", "2026-03").err
    # It has been closed a second time.
    shutil.copytree(tmp_path / "backup", record)
    (record / "manifest.json").write_text(
        (record / "manifest.json").read_text().replace('"closed_at": "2', '"closed_at": "3')
    )
    assert lost in refusal(estate)[1]
    shutil.copytree(tmp_path / "backup", record, dirs_exist_ok=True)
    assert publish(estate) == ([], 0, 0)
    # The record is back, and the warehouse is still that of the other close.
    edit_warehouse(estate, f"update team_cost set team = 'other' where team = 'vision' and day = '{MARCH}'")
    assert lost in refusal(estate)[1]
    # An earlier release kept only the status.
    database.sql("drop table finops._closes")
    shutil.rmtree(record)
    assert lost in refusal(estate)[1]
    assert database.teams() == near(TOTALS)


def test_the_copy_does_not_lose_a_day_or_a_restatement(estate, database):
    shutil.copy(estate.root / "data/closed/2026-03/finops.yaml", estate.root / "data/closed/2026-03.restated.yaml")
    publish(estate)
    lost, record = f"lacks, so it was left as it is: {FIRST}.", estate.root / f"data/inputs/days/{FIRST}.json"
    record.unlink()
    assert lost in refusal(estate)[1]
    # An earlier release did not record how much it saw.
    record.write_text('{"accepted_gaps": []}')
    publish(estate)
    record.write_text('{"most_seen": {"opencost/c1": [0.5, 1000]}}')
    assert lost in refusal(estate)[1]
    (estate.root / "data/closed/2026-03.restated.yaml").unlink()
    assert "has a restatement of 2026-03" in refusal(estate)[1]


def test_the_copy_does_not_lose_what_came_after_a_close(estate, database):
    forget_the_late_log(estate)
    assert f"lacks, so it was left as it is: {MARCH}." in refusal(estate)[1]
    assert database.teams() == near(TOTALS)
    done(estate, "run", "--from", MARCH, "--to", MARCH)


def test_bad_settings_get_one_message(estate, empty, monkeypatch):
    settings = estate.settings["postgres"]
    for change, said in [
        ({"url_env": "postgresql://me:CANARY@db"}, "postgres.url_env: must be the name of an environment variable"),
        ({"url_env": "BI_UNSET"}, "BI_UNSET is not set"),
        ({"schema": "a;b"}, "postgres.schema: must be a name in small letters"),
        ({"schema": "other"}, "`create schema other authorization publisher`"),
        ({"admins": "é" * 32}, "at most 63 bytes"),
        ({"admins": "vision_bi"}, "postgres.viewers.vision_bi: is also under `admins`"),
        ({"admins": "Finance"}, "has no role Finance"),
        ({"viewers": {"vision_bi": []}}, "postgres.viewers.vision_bi"),
        ({"viewers": {"admin": "vision", "publisher": "vision"}}, "admin, publisher could see every team"),
    ]:
        estate.settings["postgres"] = settings | change
        code, message = refusal(estate)
        assert (code, said in message) == (2, True), message
    estate.settings["postgres"] = settings
    good = empty.address("publisher")
    for address, expected, said in [
        ("CANARY", 2, "BI_DATABASE holds no address"),
        (make_conninfo(good, port=servers.free_port()), 1, "cannot be reached"),
        (make_conninfo(good, dbname="CANARY"), 1, "has no such user or database"),
        (make_conninfo(good, sslmode="require"), 1, "offers no TLS"),
    ]:
        monkeypatch.setenv("BI_DATABASE", address)
        code, message = refusal(estate)
        assert (code, said in message) == (expected, True), message
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "Install finops with the extra `postgres`" in refusal(estate)[1]
    del estate.settings["postgres"]
    assert "Add `postgres: {url_env: FINOPS_POSTGRES}`" in refusal(estate)[1]


def test_a_schema_that_readers_could_not_use_leaves_no_table(estate, empty):
    empty.sql("alter schema finops owner to stranger; grant usage, create on schema finops to publisher")
    with pytest.raises(FinopsError, match="may not use the schema finops"):
        publish(estate)
    assert empty.sql("select from pg_tables where schemaname = 'finops'") == []


def test_a_warehouse_of_the_first_release_gives_a_team_its_own_rows(tmp_path, empty):
    shutil.unpack_archive(ROOT / "tests/releases/0.1.0.tar.xz", tmp_path, filter="data")
    old = Estate.existing(tmp_path)
    old.settings["postgres"] = {"url_env": "BI_DATABASE", "viewers": {"vision_bi": "a"}}
    empty.sql(f"drop schema finops; grant create on database {empty.name} to publisher")
    publish(old)
    assert empty.teams("vision_bi") == near({"a": 2 * 56 + 7})


def test_a_run_ends_with_it_and_the_doctor_tries_it(ran, empty, monkeypatch):
    estate = ran
    estate.settings["postgres"] = {"url_env": "BI_DATABASE", "admins": "finance", "retries": 0}
    estate.write()
    assert "ok    postgres: the schema finops can be written, and gets its tables" in estate.cli("doctor").out
    assert empty.sql("select from pg_tables where schemaname = 'finops'") == []
    outcome = estate.cli_run("--offline")
    # A slow step prints indented lines of progress in between.
    steps = "".join(line for line in outcome.out.splitlines(keepends=True) if not line.startswith("  "))
    assert (outcome.code, "Publish\nCopy to PostgreSQL\n" in steps) == (0, True)
    assert empty.teams() == near({"a": 24, "__idle__": 120})
    [advice] = try_database(Workspace.open(estate.root))
    assert "was last published at 20" in advice.text
    monkeypatch.setenv("BI_DATABASE", empty.address("nobody"))
    assert [advice.level for advice in try_database(Workspace.open(estate.root))] == ["fail"]


def test_a_close_and_a_restatement_end_with_it(tmp_path, empty, monkeypatch):
    estate = month_end(tmp_path)
    estate.settings["postgres"] = {"url_env": "BI_DATABASE", "admins": "finance", "retries": 0}
    price(estate, MARCH)
    monkeypatch.setenv("BI_DATABASE", empty.address("nobody"))
    outcome = estate.cli("close", "2026-03")
    assert (outcome.code, "2026-03 is closed all the same" in outcome.err) == (1, True)
    [kept] = (path.read_text() for path in estate.root.glob("data/closed/**/finops.yaml"))
    assert ("organisation: Test" in kept, "BI_DATABASE" in kept, "finance" in kept) == (True, False, False)

    monkeypatch.setenv("BI_DATABASE", empty.address("publisher"))
    estate.settings["teams"]["aliases"] = {"b": "a"}
    estate.write()
    done(estate, "restate", "2026-03")
    assert empty.teams() == near({"a": 56 + 33, "b": 0, "__idle__": 84})
    assert empty.sql("select status from finops.periods order by month") == [("closed",), ("open",)]
