"""The rules that `finops restate` names."""

from datetime import date

import pytest

from finops.closing.rule_changes import concerning, rule_changes
from finops.common.days import days_between
from finops.config.settings import Settings

MARCH = days_between(date(2026, 3, 1), date(2026, 3, 31))
A, B = ({"team": team, "namespace": f"{team}-*"} for team in "ab")
LLM, SMALL = ({"name": name, "pods": {"namespace": name}, "requests": {"model": name}} for name in ("llm", "small"))
RATE, RESERVED = {"class": "box", "gpu": 2.5}, {"team": "a", "class": "box", "gpus": 2}


def changes(old, new):
    base = {"organisation": "Test", "clusters": [{"name": "c1", "opencost": {"files": "{date}"}}]}
    return rule_changes(Settings.model_validate(base | old), Settings.model_validate(base | new), MARCH)


def teams(**keys):
    return {"teams": keys}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({}, teams(aliases={"Research": "ai"}), ["teams.aliases.research: added"]),
        (teams(aliases={"r": "a"}), teams(aliases={"r": "b"}), ["teams.aliases.r: changed from a to b"]),
        ({}, teams(aliases={"r": {"team": "a", "from": "2026-04-01"}}), []),
        (
            {},
            teams(aliases={"r": {"team": "a", "from": "2026-03-15"}}),
            ["teams.aliases.r: added for 2026-03-15 to 2026-03-31"],
        ),
        ({}, teams(label="owner"), ["teams.label: changed from team to owner"]),
        ({}, teams(directory={"a": {"cost_centre": "1"}}), []),
        ({}, teams(directory={"a": {}}, only_listed=True), ["teams.only_listed: changed from false to true"]),
        (
            teams(directory={"a": {}}, only_listed=True),
            teams(directory={"b": {}}, only_listed=True),
            ["teams.directory.b: added", "teams.directory.a: removed"],
        ),
        (teams(rules=[B]), teams(rules=[A, B]), ["teams.rules[0] (team a): added"]),
        (teams(rules=[A, B]), teams(rules=[B]), ["the former teams.rules[0] (team a): removed"]),
        (teams(rules=[A, B]), teams(rules=[B, A]), ["teams.rules[0] (team b): moved"]),
        (teams(rules=[A]), teams(rules=[A | {"team": "c"}]), ["teams.rules[0] (team c): team changed from a"]),
        (teams(rules=[A]), teams(rules=[A | {"cluster": "c1"}]), ["teams.rules[0] (team a): changed"]),
        (teams(rules=[A]), teams(rules=[A | {"until": "2026-04-01"}]), []),
        (
            {"models": [LLM, SMALL]},
            {"models": [SMALL, LLM | {"weights": {"output": 4}}]},
            ["models[llm].weights.output: changed from 2.5 to 4", "models: order changed"],
        ),
        ({}, {"external_models": [{"name": "api", "requests": {"model": "x"}}]}, ["external_models[api]: added"]),
        ({}, {"policy": {"idle": {"owner": "a"}}}, ["policy.idle: changed from separate to {owner: a}"]),
        ({}, {"policy": {"idle": "separate"}}, []),
        ({"rate_card": [RATE]}, {"rate_card": [RATE | {"gpu": 3}]}, ["rate_card[box].gpu: changed from 2.5 to 3"]),
        ({"rate_card": [RATE]}, {"rate_card": [RATE, RATE | {"gpu": 3, "from": "2026-04-01"}]}, []),
        (
            {"reservations": [RESERVED]},
            {"reservations": [RESERVED] * 2},
            ["reservations[a, box].gpus: changed from 2 to 4"],
        ),
    ],
)
def test_only_what_differs_on_the_months_days_is_named(old, new, expected):
    assert list(map(str, changes(old, new))) == expected


def test_a_new_parent_is_named_and_concerns_no_amount():
    found = changes(teams(directory={"a": {}}), teams(directory={"a": {"parent": "top"}, "top": {}}, rules=[B]))
    assert str(found[0]) == "teams.directory.a.parent: added"
    assert concerning(found, "a", ["direct_cost", "shared_cost"]) == (found[1:], [])


def test_an_alias_concerns_the_ends_of_its_chain_and_others_only_through_a_spread():
    found = changes(teams(aliases={"b": "c"}), teams(aliases={"a": "b", "b": "c"}, rules=[B]))
    alias, rule = found
    assert concerning(found, "c", ["external_token_cost"]) == ([alias], [])
    assert concerning(found, "b", ["direct_cost"]) == ([rule], [])
    assert concerning(found, "z", ["idle_share_cost"]) == ([], [alias, rule])
