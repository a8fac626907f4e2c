"""The tables of the workspace's `sql/` in PostgreSQL."""

import psycopg
import pytest

from finops.common.errors import ConfigError
from tests.publish.bi.conftest import FIRST, TOTALS, publish
from tests.publish.test_custom_tables import write

TEAMS = "-- Each team's %s.\nselect team, sum(total_cost) as cost from team_cost group by team"
ODD = r"""
select sum(9007199254740993), [1 / 0, 2] as "a %s", {'NaN': 'a' || chr(0) || '\u0000'} as nested, '\x00\xff'::blob as b,
    interval '-1 day 2 hours' as span, map {'k': 1} as tags, '' as empty, null::text as nothing, 'a'::enum('a') as one,
    0.000000000000000001 + 0.000000000000000001 + 0.000000000000000001 + 0.000000000000000001
"""
NEWER = "bignum, time_ns, timestamp_tz_ns, geometry, empty_struct, tuple"
TOO_EARLY = "date, timestamp, timestamp_s, timestamp_ms, timestamp_tz, interval"
HELD = "select relname from pg_class where relname like 'custom%' and relkind = 'r' order by 1"


def run(estate):
    return estate.cli_run(first=FIRST)


def test_admins_alone_see_the_rows_and_values_keep_their_meaning(estate, database):
    every_type = f"select * exclude ({NEWER}, {TOO_EARLY}), null, [], map {{}}, {{a: null}} from test_all_types()"
    write(estate, teams=TEAMS, odd=ODD, types=every_type, broken="from nowhere")
    outcome = run(estate)
    assert (outcome.code, outcome.err.count("Error: ")) == (1, 2), outcome.err
    assert dict(database.sql("select team, cost::float from finops.custom_teams", "finance")) == pytest.approx(TOTALS)
    assert database.sql("select obj_description('finops.custom_teams'::regclass)") == [("Each team's %s.",)]
    [(whole, numbers, nested, blob, span, tags, *texts, tiny)] = database.sql("table finops.custom_odd", "finance")
    assert (whole, numbers, nested, blob) == (2**53 + 1, ["Infinity", 2], {"NaN": "a\ufffd\\u0000"}, b"\0\xff")
    assert (span.total_seconds(), tags, texts, tiny * 10**18) == (-22 * 3600, {"k": 1}, ["", None, "a"], 4)
    assert database.sql("select count(*) from finops.custom_types", "finance") == [(3,)]
    assert publish(estate) == ([], 0, 0)

    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        database.sql("table finops.custom_teams", "science_bi")
    database.sql("grant select on finops.custom_teams to public")
    assert database.sql("table finops.custom_teams", "science_bi") == []
    database.sql("create view open as table finops.custom_teams; grant select on open to science_bi")
    with pytest.raises(ConfigError, match=r"science_bi through public\.open"):
        publish(estate)


def test_the_tables_follow_the_files_and_spare_what_others_made(estate, database):
    write(estate, edited="select 1 as a", viewed="select 1 as a", needed="select 1 as a", busy="select 1 as a")
    write(estate, gone="select 1 as a", kept="select 1 as a")
    assert run(estate).code == 0
    database.sql(
        "create view v as select viewed.a, needed.a as b from finops.custom_viewed as viewed, "
        "finops.custom_needed as needed; create table finops.custom_theirs as select 7 as a; "
        "alter table finops.custom_kept rename to custom_saved"
    )
    write(estate, edited="select 'x' as b, 2 as a", viewed="select 3 as b, 2 as a", needed="select 2 as b")
    write(estate, busy="select 2 as b", theirs="select 2 as a")
    (estate.root / "sql/gone.sql").unlink()
    estate.settings["postgres"]["viewers"]["stranger"] = "rival"
    with database.connect("finance") as reader:
        reader.execute("table finops.custom_busy")
        outcome = run(estate)
    assert (outcome.code, [line.split(", as ")[0] for line in outcome.err.splitlines()]) == (
        1,
        [
            "Error: postgres: finops.custom_busy is empty",
            "Error: postgres: finops.custom_needed is empty",
            "Error: postgres: finops.custom_theirs was not copied",
            "Error: The other tables in PostgreSQL are up to date.",
        ],
    )
    assert database.teams("stranger") == {"rival": 101}
    assert {name[7:]: database.sql(f"table finops.{name}") for (name,) in database.sql(HELD)} == {
        "busy": [],
        "edited": [("x", 2)],
        "kept": [(1,)],
        "needed": [],
        "saved": [(1,)],
        "theirs": [(7,)],
        "viewed": [(2, 3)],
    }
    database.sql("drop view v; drop table finops.custom_theirs; delete from finops.custom_kept")
    # One row each for busy, needed, theirs and kept, and for viewed, whose columns can now take their order.
    assert publish(estate) == ([], 5, 0)
