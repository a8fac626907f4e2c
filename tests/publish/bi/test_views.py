"""Each declared view is a table in PostgreSQL, by calendar month."""

from decimal import Decimal

import pytest

from finops.common.errors import ConfigError
from finops.engine.catalog import RELATIONS, Relation
from finops.publish.bi import months
from finops.views.declared import VIEWS
from finops.views.view import Row, View, column
from tests.publish.bi.conftest import SECOND, edit_warehouse, publish

pytestmark = pytest.mark.xdist_group("bi")

TEAMS = "select to_char(month, 'MM'), team, total_cost::float from finops.view_teams order by 1, 2"
# research pays 24 + 6 a day, and a bill of 7 in April. vision and leaver have left science by the end of April.
SCIENCE = [("03", "leaver", 5), ("03", "research", 30), ("03", "vision", 24), ("04", "research", 67)]


def test_a_role_has_the_rows_of_its_teams_whole_months(published):
    assert published.sql(TEAMS, "science_bi") == SCIENCE
    assert published.sql(TEAMS, "vision_bi") == [("03", "vision", 24), ("04", "vision", 48)]
    serving = "select to_char(month, 'MM'), serving_cost::float from finops.view_serving where model = 'llm' order by 1"
    assert [published.sql(serving, role) for role in ("finance", "science_bi")] == [[("03", 24), ("04", 48)], []]


def test_only_a_month_that_changed_is_worked_out_and_what_was_edited_heals(estate, database, monkeypatch):
    asked, provide = set(), months.provide_months
    monkeypatch.setattr(months, "provide_months", lambda *given: (asked.update(map(str, given[2])), provide(*given)))
    assert (publish(estate), asked) == (([], 0, 0), set())
    edit_warehouse(estate, f"update team_cost set total_cost = 25 where team = 'vision' and day = '{SECOND}'")
    assert (publish(estate)[0], asked) == (["2026-04"], {"2026-04-01"})
    assert database.sql(TEAMS, "vision_bi") == [("03", "vision", 24), ("04", "vision", 49)]
    database.sql(
        """update finops.view_teams set total_cost = 0 where month = '2026-03-01';
        insert into finops.view_teams (month, team) values ('2020-01-01', 'research');
        alter table finops.view_namespaces drop namespace"""
    )
    assert publish(estate)[0] == ["2020-01", "2026-03", "2026-04"]
    assert database.sql(TEAMS, "science_bi") == SCIENCE
    assert database.sql("select distinct namespace from finops.view_namespaces", "vision_bi") == [("notebook",)]
    assert publish(estate) == ([], 0, 0)


@pytest.mark.parametrize(("source", "seen"), [("team_tree", [(24,), (48,)]), ("coverage", []), ("model_cost", [])])
def test_a_new_view_needs_only_its_declaration_and_is_no_more_open_than_its_sources(
    estate, database, monkeypatch, source, seen
):
    class Spend(Row):
        """What each team's $pods and calls cost."""

        view = View("spend", "Spend", f"spend_with_{source}", "team")
        team: str = column("Team")
        amount: Decimal = column("Spent", "money")

    query = f"select team, sum(total_cost) as amount from team_cost where exists (from {source}) group by team"
    monkeypatch.setitem(RELATIONS, Spend.view.relation, Relation(RELATIONS["team_summary"].path, query))
    monkeypatch.setitem(VIEWS, "spend", Spend.view)
    publish(estate)
    amounts = "select amount from finops.view_spend where team = 'vision' order by month"
    assert [database.sql(amounts, role) for role in ("finance", "vision_bi")] == [[(24,), (48,)], seen]
    comments = "select col_description('finops.view_spend'::regclass, place) from unnest('{0,3}'::int[]) as place"
    assert database.sql(comments) == [("Spend. What each team's pods and calls cost.",), ("Spent",)]


def test_a_materialized_view_of_one_is_refused_like_that_of_a_table(estate, database):
    kept = "create materialized view finops.kept as table finops.view_teams; grant select on finops.kept to vision_bi"
    database.sql(kept, "publisher")
    with pytest.raises(ConfigError, match=r"vision_bi through finops\.kept could see"):
        publish(estate)
