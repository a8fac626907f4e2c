"""Which names are one team's."""

from datetime import date

import pytest

from finops.config.teams import Teams
from finops.views.renames import TeamLife, names_of, renames_of


def to(team, since, until=None):
    return {"team": team, "from": date(2026, 3, since)} | ({"until": date(2026, 3, until)} if until else {})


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
    known = [TeamLife(team, *(date(2026, 3, day) for day in days)) for team, days in lives.items()]
    renames = renames_of(Teams(aliases=aliases), known)
    assert {team: "".join(sorted(names_of([team], renames))) for team in expected} == expected


@pytest.mark.parametrize(("parent", "names"), [("a", {"a", "b"}), (None, {"a"})])
def test_a_team_that_goes_into_a_new_department_does_not_become_it(parent, names):
    parents = [{"from": date(2026, 3, 1), "value": parent}, {"from": date(2026, 3, 10), "value": "b"}]
    teams = Teams(aliases={"a": to("b", 10)}, directory={"a": {}, "b": {}, "other": {"parent": parents}})
    lives = [TeamLife("a", date(2026, 3, 1), date(2026, 3, 9)), TeamLife("b", date(2026, 3, 10), date(2026, 3, 31))]
    assert names_of(["a"], renames_of(teams, lives)) == names
