"""What each role sees in PostgreSQL."""

import psycopg
import pytest

from finops.common.errors import ConfigError
from finops.publish.bi.bookkeeping import all_tables
from tests.publish.bi.conftest import FIRST, ODD, ODD_ROLE, SECOND, TOTALS, publish
from tests.support.estate import near
from tests.support.renames import renamed

pytestmark = pytest.mark.xdist_group("bi")

# vision has been its team for two days, and leaver for one.
SCIENCE = {"research": 97, "vision": 48, "leaver": 5}


def everything(database, role):
    with database.connect(role) as connection:
        return {name: connection.execute(f"select * from finops.{name}").fetchall() for name in all_tables()}


def test_a_role_has_its_teams_on_the_days_that_they_were_its_own(published):
    assert published.teams("science_bi") == near(SCIENCE)
    assert published.teams("vision_bi") == near({"vision": 72})
    assert published.teams(ODD_ROLE) == near({ODD: 3})
    sums = {
        "select team, sum(cost)::float from finops.ledger group by 1": SCIENCE,
        "select team, sum(cost)::float from finops.tagged_cost group by 1": SCIENCE,
        # leaver's correction is for a day of science's, and is booked on one that is not.
        'select "x_Team", sum("EffectiveCost")::float from finops.focus group by 1': SCIENCE,
        "select team, sum(total_cost)::float from finops.rollup_cost group by 1": SCIENCE | {"science": 150},
        "select team, sum(total_cost)::float from finops.namespace_cost where namespace = 'shared' group by 1": {
            "research": 72
        },
        "select team, sum(cost)::float from finops.idle_cost group by 1": {"vision": 24},
        "select team, sum(cost)::float from finops.bill_lines group by 1": {"research": 7},
        "select causes, cost::float from finops.anomalies": {"shared/train": 37},
    }
    # The server's own zone is east of UTC.
    for zone in ("Asia/Tokyo", "America/Lima"):
        with published.connect("science_bi", options=f"-c timezone={zone}") as connection:
            assert {query: dict(connection.execute(query).fetchall()) for query in sums} == {
                query: near(expected) for query, expected in sums.items()
            }


def test_a_row_of_several_days_needs_all_of_them(published):
    budgets = "select to_char(month, 'MM'), team from finops.budget_status order by 1, 2"
    march = [("03", team) for team in ("leaver", "research", "science", "vision")]
    assert published.sql(budgets, "science_bi") == [*march, ("04", "research"), ("04", "science")]
    # vision's notebook sat idle from the first to the end of the second.
    for table in ("waste", "idle_episodes"):
        query = f"select workload from finops.{table} where team = 'vision'"
        assert (published.sql(query, "vision_bi"), published.sql(query, "science_bi")) == ([("notebook",)], [])


def test_no_table_has_a_word_of_another_team(published):
    others = ["rival", "services", "technology", "platform", "serving", "__idle__", "o'dd", "finance", "vision_bi"]
    whole, seen = repr(everything(published, "publisher")).replace("\\'", "'"), everything(published, "science_bi")
    assert [word for word in others if word not in whole] == []
    assert [word for word in others if word in repr(seen.values()).replace("\\'", "'")] == []
    assert {name for name, rows in seen.items() if rows} == {
        *("team_cost", "rollup_cost", "team_tree", "tagged_cost", "namespace_cost", "workload_cost", "idle_cost"),
        *("token_cost", "team_unit_cost", "dimension_cost", "gpu_activity", "team_energy", "budget_status"),
        *("anomalies", "bill_lines", "ledger", "focus", "periods", "job_cost", "view_runs", "view_outcomes"),
        *(f"view_{name}" for name in ("teams", "namespaces", "lines", "tokens", "budgets")),
        *("_roles", "_team_days", "_team_months", "_publication"),
    }
    assert published.sql("select from pg_stats where schemaname = 'finops'", "science_bi") == []


def test_nobody_else_reads_and_no_reader_writes(published):
    for role, statement in [
        ("stranger", "select from finops.team_cost"),
        ("finance", "delete from finops.team_cost"),
        ("vision_bi", "update finops._roles set is_admin = true"),
        ("vision_bi", f"insert into finops._team_days values ('{FIRST}', 'rival', 'vision_bi')"),
    ]:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            published.sql(statement, role)


def test_a_view_shows_a_role_only_its_own_rows(estate, database):
    database.sql(
        """create view finops.totals as select team, sum(total_cost)::float from finops.team_cost group by 1;
        create view finops.costs as table finops.team_cost;
        create materialized view finops.kept as table finops.totals;
        grant all on finops.totals, finops.costs to vision_bi, finance; grant select on finops.kept to finance""",
        "publisher",
    )
    seen = [dict(database.sql("table finops.totals", role)) for role in ("vision_bi", "finance", "publisher")]
    assert seen == [{"vision": 72}, near(TOTALS), near(TOTALS)]
    assert database.sql("delete from finops.costs returning team", "vision_bi") == []

    # No policy holds in these, unless the superuser's view reads as whoever asks.
    database.sql(
        """create view public.above as table finops.totals; create view public.raw as table finops.ledger;
        create view public.asked with (security_invoker) as table finops.ledger;
        grant select on public.above, public.asked to vision_bi"""
    )
    assert dict(database.sql("table public.above", "vision_bi")) == {"vision": 72}
    publish(estate)
    database.sql("create view public.over as table finops.kept; grant select on public.raw, public.over to vision_bi")
    with pytest.raises(ConfigError, match=r"vision_bi through public.over, vision_bi through public.raw could see"):
        publish(estate)


def test_a_role_keeps_its_team_through_a_rename_and_gains_none_by_a_merger(built_once, tmp_path, empty):
    estate = built_once(renamed).copy_to(tmp_path / "renamed")
    viewers = {"vision_bi": "a", "finance": "lab", "science_bi": "science", "stranger": "small", ODD_ROLE: "big"}
    estate.settings["postgres"] = {"url_env": "BI_DATABASE", "viewers": viewers}
    publish(estate)
    team = {"a": 24, "lab": 24}
    assert [empty.teams(role) for role in viewers] == [team, team, team, {"small": 24}, {"big": 48 + 72}]
    for role in ("vision_bi", "finance", "science_bi"):
        # The new name's row has what was spent under the old one.
        assert dict(empty.sql("select team, cost from finops.budget_status", role))["lab"] == 48


def test_members_inherit_and_the_next_publication_takes_access_away(estate, database):
    database.sql(f"create role ada login in role vision_bi, science_bi; create role gone_{database.name}")
    assert database.teams("ada") == near(SCIENCE | {"vision": 72})
    database.sql(f"insert into finops._team_days values ('{SECOND}', 'rival', 'gone_{database.name}')")
    database.sql(f"insert into finops._roles values ('gone_{database.name}', true); drop role gone_{database.name}")
    assert database.teams("vision_bi") == {"vision": 72}, "a dropped role breaks no policy"

    estate.settings["postgres"] |= {"admins": [], "viewers": {"finance": ["rival", "reserch"], "vision_bi": "leaver"}}
    estate.write()
    outcome = estate.cli("export", "--to", "postgres")
    assert (outcome.code, "no team 'reserch' is in the tables yet. Did you mean 'research'?" in outcome.err) == (
        0,
        True,
    )
    assert (database.teams("finance"), database.teams("ada")) == (near({"rival": 101}), near({"leaver": 7}))
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        database.teams("science_bi")
    database.sql("grant select on all tables in schema finops to science_bi")
    assert not any(everything(database, "science_bi").values())
