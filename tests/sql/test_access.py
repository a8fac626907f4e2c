"""Which names are one team's, and who sees which team on which day."""

from datetime import date

import pytest

from finops.config.teams import Teams
from finops.engine.database import open_engine
from finops.views.renames import alias_inputs


def to(team, since, until=None):
    return {"team": team, "from": date(2026, 3, since)} | ({"until": date(2026, 3, until)} if until else {})


def access(teams, lives, listed, tree=(), closed=()):
    """Returns the days of March on which a viewer of the `listed` team sees each team, by team and reason.

    `lives` has each name's first and last day with cost, and `tree` each team with a department and its days in it.
    """

    def days(spans):
        return [(*names, date(2026, 3, day)) for *names, first, last in spans for day in range(first, last + 1)]

    viewers = [{"viewer": "me", "team": listed}, *({"viewer": "other", "team": one} for one in closed)]
    always = {"first_day": date.min, "last_day": date.max}
    rows = [one | always | {"is_in_own_entry": one["team"] in closed} for one in viewers]
    with open_engine(is_large=False) as engine:
        engine.provide_rows(alias_inputs(teams) | {"listed_viewer": rows})
        engine.provide_table("periods", "select date '2026-03-01' as month")
        others = ("correction", "shared", "idle_share", "adjustment", "reservation")
        amounts = ", ".join(["1 as direct_cost", "1 as total_cost", *(f"0 as {one}_cost" for one in others)])
        engine.provide_table("team_cost", f"select '' as team, current_date as day, {amounts} limit 0")
        for row in days((team, *span) for team, span in lives.items()):
            engine.execute(f"insert into team_cost select ?, ?, {amounts}", *row)
        engine.provide_table("rollup_cost", "from team_cost")
        engine.provide_table("team_tree", "select team, team as ancestor, day, 0 as depth from team_cost")
        for row in days(tree):
            engine.execute("insert into team_tree values (?, ?, ?, 1)", *row)
        seen = {}
        for row in engine.read("team_access"):
            if row["viewer"] == "me":
                span = range(row["first_day"].day, row["last_day"].day + 1)
                seen.setdefault((row["team"], row["reason"]), []).extend(span)
        return {key: (min(found), max(found)) for key, found in seen.items()}


def names(*given):
    return "".join(sorted({team for team, _ in access(*given)}))


@pytest.mark.parametrize(
    ("aliases", "lives", "expected"),
    [
        pytest.param(
            {"a": to("b", 10), "b": to("c", 20), "typo": "a"},
            {"a": (1, 9), "b": (10, 19), "c": (20, 31)},
            {"a": "abc", "b": "abc", "c": "abc"},
            id="renamed twice",
        ),
        pytest.param(
            {"a": to("c", 10), "b": to("c", 10)},
            {"a": (1, 3), "b": (5, 9), "c": (10, 31)},
            {"a": "a", "b": "b", "c": "c"},
            id="two merge under a new name",
        ),
        pytest.param(
            {"a": to("b", 10), "b": to("c", 20)},
            {"a": (1, 9), "b": (1, 19), "c": (20, 31)},
            {"a": "a", "b": "bc", "c": "bc"},
            id="merged, then renamed",
        ),
        pytest.param(
            {"a": to("c", 10), "b": to("c", 20)},
            {"a": (1, 9), "b": (1, 19), "c": (10, 31)},
            {"a": "ac", "b": "b", "c": "ac"},
            id="renamed, then joined",
        ),
        pytest.param({"a": "b"}, {"a": (1, 9), "b": (10, 31)}, {"a": "ab", "b": "ab"}, id="closed under the old name"),
        pytest.param({"a": "b"}, {"a": (1, 9), "b": (1, 31)}, {"a": "a", "b": "b"}, id="closed before a merger"),
        pytest.param({"a": to("b", 1)}, {"b": (1, 31)}, {"a": "a", "b": "b"}, id="no day before it"),
        pytest.param({"a": to("b", 10, 20)}, {"a": (1, 31), "b": (10, 19)}, {"a": "ab", "b": "b"}, id="for a time"),
        pytest.param({"a": to("b", 10, 20)}, {"a": (1, 31), "b": (10, 31)}, {"a": "a", "b": "b"}, id="lent"),
    ],
)
def test_a_rename_is_followed_and_a_merger_is_not(aliases, lives, expected):
    assert {team: names(Teams(aliases=aliases), lives, team) for team in expected} == expected


@pytest.mark.parametrize(("parent", "expected"), [("a", "ab"), (None, "a")])
def test_a_team_that_goes_into_a_new_department_does_not_become_it(parent, expected):
    parents = [{"from": date(2026, 3, 1), "value": parent}, {"from": date(2026, 3, 10), "value": "b"}]
    teams = Teams(aliases={"a": to("b", 10)}, directory={"a": {}, "b": {}, "other": {"parent": parents}})
    assert names(teams, {"a": (1, 9), "b": (10, 31)}, "a") == expected


def test_a_new_name_with_viewers_of_its_own_is_closed_to_the_old_names_on_every_day():
    teams, lives = Teams(aliases={"a": to("b", 10)}), {"a": (1, 9), "b": (10, 31)}
    assert access(teams, lives, "a") == {("a", "listed"): (1, 31), ("b", "renamed"): (1, 31)}
    assert access(teams, lives, "a", closed=["b"]) == {("a", "listed"): (1, 31)}


def test_a_department_has_each_name_of_a_team_on_the_days_on_which_it_has_one():
    teams = Teams(aliases={"a": to("b", 10), "b": to("c", 20)})
    lives = {"a": (1, 9), "b": (10, 19), "c": (20, 31)}
    tree = [("a", "science", 5, 9), ("b", "science", 10, 19), ("c", "science", 20, 25)]
    below = {(name, "below"): (5, 25) for name in "abc"}
    assert access(teams, lives, "science", tree) == {("science", "listed"): (1, 31)} | below


def test_a_name_that_a_team_had_for_a_time_does_not_open_what_is_called_so_later():
    teams = Teams(aliases={"a": to("b", 10, 20), "b": to("c", 25)})
    assert access(teams, {"a": (1, 31), "b": (10, 19), "c": (25, 31)}, "a")["c", "renamed"][1] < 25
