"""What each role sees in PostgreSQL."""

import psycopg
import pytest

from finops.publish.bi.bookkeeping import all_tables
from tests.publish.bi.conftest import FIRST, ODD, ODD_ROLE, SECOND
from tests.support.estate import near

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
    assert [word for word in others if word in repr(seen).replace("\\'", "'")] == []
    assert {name for name, rows in seen.items() if rows} == {
        *("team_cost", "rollup_cost", "team_tree", "tagged_cost", "namespace_cost", "workload_cost", "idle_cost"),
        *("token_cost", "team_unit_cost", "dimension_cost", "gpu_activity", "team_energy", "budget_status"),
        *("anomalies", "bill_lines", "ledger", "focus", "periods"),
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
