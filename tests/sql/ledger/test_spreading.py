"""Shared pools and idle policies. Bases are a 48, b 24 and __unowned__ 24; the pool costs 12 and idle 36."""

import pytest

from tests.support.estate import DAY, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]


def add_pods(estate):
    estate.pod("a", gpus=2, team="a")
    estate.pod("b", gpus=1, team="b")
    estate.pod("stray", gpus=1)
    estate.pod("system", cores=5, team="platform")


def pool(split, namespace="system", name="services"):
    return {"name": name, "pods": {"namespace": namespace}, "split": split}


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        ("proportional", {"a": 6, "b": 3, "__unowned__": 3}),
        ("even", {"a": 6, "b": 6}),
        ({"A": 1, "elsewhere": 3, "b": 0}, {"a": 3, "elsewhere": 9}),
    ],
)
def test_pool_splits(estate, split, expected):
    add_pods(estate)
    estate.settings["policy"] = {"shared": [pool(split), pool({"never": 1}, name="second")]}
    assert estate.run().teams("shared_cost") == near(expected | {"platform": -12})
    assert estate.one("select direct_cost, total_cost from namespace_cost where namespace = 'system'") == (12, 0)


@pytest.mark.parametrize(
    ("idle", "expected"),
    [
        ("separate", {}),
        ("proportional", {"a": 18, "b": 9, "__unowned__": 9, "__idle__": -36}),
        ({"owner": "Platform"}, {"platform": 36, "__idle__": -36}),
    ],
)
def test_idle_policies(estate, idle, expected):
    add_pods(estate)
    estate.settings["policy"] = {"idle": idle, "shared": [pool("proportional")]}
    assert estate.run().teams("idle_share_cost") == near(expected)
    assert estate.one("select sum(cost) from idle_cost where kind = 'unallocated' and team = '__idle__'") == 36


def test_bases_are_monthly_and_unobserved_cost_never_moves(estate):
    estate.settings["policy"] = {"idle": "proportional"}
    estate.pod("a", gpus=3, team="a")
    estate.pod("b", gpus=2, team="b", day=NEXT_DAY, hours=range(12))
    estate.run(DAY, NEXT_DAY)
    assert estate.teams("idle_share_cost", f"day = '{DAY}'") == near({"a": 54, "b": 18, "__idle__": -72})
    assert estate.teams()["__unobserved__"] == 72


def test_a_base_follows_tokens_and_a_models_pods_are_in_no_pool(estate):
    estate.serve()
    estate.pod("system", cores=5, team="platform")
    estate.request(team="a", tokens=(7 * 10**11, 3))
    estate.request(team="b", tokens=(10**12, 11 * 10**11 // 2))
    estate.settings["policy"] = {"shared": [pool("even", namespace="s*")]}
    assert estate.run().teams("shared_cost") == near({"a": 6, "b": 6, "platform": -12})


def test_cost_that_nobody_can_take_stays(estate):
    estate.pod("system", cores=5, team="platform")
    estate.settings["policy"] = {"idle": "proportional", "shared": [pool("proportional")]}
    assert estate.run().teams() == near({"platform": 12, "__idle__": 132})
    assert estate.findings("cost_not_spread") == near({"services": 12, "idle/c1": 132})
