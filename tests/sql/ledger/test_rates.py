"""The rate card and reservations, on the node that costs 144 a day."""

import pytest

from tests.support.estate import DAY, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

CARD = {"class": "box", "from": "2026-01-01", "gpu": 2.5, "cpu": 0, "ram": 0}
RECOVERY = "select cost, charged, difference, idle_spread, break_even_gpu_rate from recovery"


def reserve(estate, **gpus):
    entries = [{"team": team, "class": "box", "gpus": cards} for team, cards in gpus.items()]
    estate.settings.setdefault("reservations", []).extend(entries)
    return entries


def two_clusters(estate):
    estate.add_cluster("c2")
    estate.nodes.append("c2,n1,box,lab,2026-01-01,,,")
    estate.heartbeat()
    estate.heartbeat(cluster="c2")


@pytest.mark.settled
def test_held_hours_cost_the_rate_and_recovery_takes_the_difference(estate):
    estate.settings |= {"rate_card": [CARD], "policy": {"idle": "proportional"}}
    estate.pod("train", gpus=2, cores=5, cores_used=5, team="a")
    estate.dcgm(0.25, pod="train", step=600)
    estate.dcgm(0.25, pod="train", step=600, card=1)
    assert estate.run().teams() == estate.teams("direct_cost") == near({"a": 120, "__idle__": 84, "__recovery__": -60})
    assert estate.one(RECOVERY) == (144, 120, -24, 0, 3)
    assert estate.one("select sum(cost), sum(actual_cost) from workload_cost") == (120, 60)
    assert dict(estate.sql("select kind, sum(cost) from idle_cost group by 1")) == near(
        {"unallocated": 84, "reserved_unused": 90}, 0.5
    )
    assert estate.one("select ListUnitPrice, SkuPriceId from focus where x_Team = 'a' and SkuMeter = 'GPU'") == (
        2.5,
        "box/gpu/rate-card",
    )
    assert estate.sql("select team from budget_status") == [("a",)]


def test_a_resource_without_a_rate_stays_at_cost_and_its_idle_is_spread(estate):
    estate.settings |= {"rate_card": {"class": "box", "gpu": 2.5}, "policy": {"idle": "proportional"}}
    estate.pod("train", gpus=2, team="a")
    estate.pod("web", cores=5, team="b")
    # 36 of CPU and RAM is idle, and goes by the bases 120 and 12.
    assert estate.run().teams() == near({"a": 120 + 36 / 1.1, "b": 12 + 3.6 / 1.1, "__idle__": 48, "__recovery__": -72})
    assert estate.one(RECOVERY) == near((144, 132, -12, 36, 2))


def test_serving_cost_and_pools_follow_the_rate(estate):
    estate.settings["rate_card"] = [CARD]
    estate.settings["policy"] = {"shared": [{"name": "p", "pods": {"namespace": "system"}}]}
    estate.serve()
    estate.request(tokens=(12_000_000, 0))
    estate.pod("system", gpus=1, team="ops")
    assert estate.run().teams() == near({"search": 120, "__idle__": 96, "__recovery__": -72})
    # The rate has the idle cost in it, so only the pool is loaded on top.
    assert estate.one("select cost_per_1m_tokens, loaded_cost_per_1m_tokens from model_cost") == (5, 10)


def test_the_entry_that_began_last_applies_whole(estate):
    estate.settings["rate_card"] = [{"class": "box", "from": NEXT_DAY, "gpu": 3}, CARD]
    for day in (DAY, NEXT_DAY):
        estate.pod("train", gpus=1, cores=5, team="a", day=day)
    costs = estate.run(DAY, NEXT_DAY).sql("select day, total_cost from team_cost where team = 'a' order by 1")
    assert costs == [(DAY, 60), (NEXT_DAY, 72 + 12)]


def test_a_true_up_of_rated_hours_falls_on_the_pseudo_teams(estate):
    estate.settings |= {"rate_card": {"class": "box", "gpu": 2.5}}
    reserve(estate, b=1)
    estate.pod("train", gpus=1, cores=5, team="a")
    estate.put("pricing/adjustments.csv", f"date,amount,pool,part\n{DAY},72,as_charged,depreciation\n")
    assert estate.run().teams("adjustment_cost") == near({"a": 6, "__recovery__": 24, "__idle__": 42})


@pytest.mark.settled
def test_a_reservation_is_not_charged_for_cards_that_another_team_borrowed(estate):
    reserve(estate, a=3)
    estate.pod("train", gpus=1, team="a")
    estate.pod("burst", gpus=2, team="b", hours=range(12))
    assert estate.run().teams() == near({"a": 60, "b": 24, "__idle__": 60})
    assert estate.teams("reservation_cost") == near({"a": 36, "__idle__": -36})
    assert estate.one("select sum(hours) from idle_cost where kind = 'unallocated' and resource = 'gpu'") == 48
    assert estate.one("select sum(PricingQuantity) from focus where PricingUnit = 'GPU-Hours'") == 96


def test_a_reservation_takes_the_rate(estate):
    estate.settings["rate_card"] = [CARD]
    reserve(estate, a=3)
    estate.pod("train", gpus=1, team="a")
    assert estate.run().teams("reservation_cost") == near({"a": 120, "__idle__": -48, "__recovery__": -72})
    assert estate.one(RECOVERY) == (144, 180, 36, 0, 2)


def test_a_reservation_counts_in_the_base_and_the_rest_of_idle_is_spread(estate):
    estate.settings["policy"] = {"idle": "proportional"}
    reserve(estate, a=2)
    estate.pod("train", gpus=1, team="b")
    estate.put("pricing/adjustments.csv", f"date,amount,pool,part\n{DAY},9,as_charged,depreciation\n")
    assert estate.run().teams("idle_share_cost") == near({"a": 48, "b": 24, "__idle__": -72})
    assert estate.teams("adjustment_cost") == near({"a": 6, "b": 3})
    assert estate.findings("reservation_team_unknown") == {"a": 48}


def test_shortfalls_are_scaled_down_together_and_unobserved_hours_are_free(estate):
    reserve(estate, a=1, b=2)
    reserve(estate, B=2)
    estate.pod("train", gpus=3, team="c", hours=range(10))
    # One card is free for 10 hours, for shortfalls of 1 and 4.
    assert estate.run().teams("reservation_cost") == near({"a": 2, "b": 8, "__idle__": -10})
    assert estate.findings("reservations_exceed_capacity") == {"box": None}


def test_without_a_rate_the_price_is_the_mean_of_the_free_cards(estate):
    estate.nodes.append("c1,n2,box,lab,2010-01-01,,,")
    estate.settings["teams"] = {"aliases": {"old": "a"}}
    reserve(estate, old=2)
    estate.pod("train", gpus=3, team="b")
    # One free card costs 1 an hour, and the four of the written-off node nothing.
    assert estate.run().one("select team, quantity, unit_price from ledger where kind = 'Reservation'") == (
        "a",
        48,
        0.2,
    )


@pytest.mark.parametrize(
    ("free", "wanted", "charged"),
    [
        ((2, 2), (2, 2), (2, 2)),  # the one for any cluster makes way
        ((2, 0), (4, 4), (1, 1)),
        ((1, 4), (4, 8), (1, 4)),  # the one for c1 stops at what is free there
        ((0, 4), (2, 1), (0, 1)),
    ],
)
def test_a_reservation_for_one_cluster_beside_one_for_any(estate, free, wanted, charged):
    two_clusters(estate)
    reserve(estate, a=wanted[0], b=wanted[1])[0]["cluster"] = "c1"
    for cluster, cards in zip(("c1", "c2"), free, strict=True):
        estate.pod("train", gpus=4 - cards, team="c", cluster=cluster)
    found = dict(estate.run().sql("select team, sum(hours) / 24 from reserved_capacity group by 1"))
    assert (found.get("a", 0), found["b"]) == near(charged)


def test_a_held_card_counts_against_one_reservation_only(estate):
    two_clusters(estate)
    reserve(estate, a=1)[0]["cluster"] = "c1"
    reserve(estate, a=4)
    estate.pod("train", gpus=2, team="a")
    estate.pod("train", gpus=1, team="a", cluster="c2")
    assert estate.run().one("select sum(hours) from reserved_capacity") == near(2 * 24)


@pytest.mark.parametrize(("reserved", "charged"), [(4, 0), (6, 2 * 24)])
def test_cards_that_nobody_saw_may_have_been_held(estate, reserved, charged):
    two_clusters(estate)
    reserve(estate, a=reserved)
    estate.pod("train", gpus=4, team="a", cluster="c2")
    for hour in range(12):
        estate.rows["c2", DAY, hour].clear()
    assert estate.run().one("select coalesce(sum(hours), 0) from reserved_capacity") == near(charged)


def test_half_an_hour_that_nobody_saw_is_half_an_hour_not_charged(estate):
    reserve(estate, a=3)
    estate.pod("train", gpus=1, team="a", hours=range(10))
    estate.pod("train", gpus=1, team="a", hours=[10], minutes=(0, 30))
    estate.pod("train", gpus=1, team="a", hours=range(12, 24))
    assert estate.run().one("select sum(hours) from reserved_capacity") == near(2 * 22.5)


@pytest.mark.parametrize(
    ("reserved", "held", "charged"),
    [
        ({"top": 2}, {"a": 1, "b": 1, "outside": 1}, {}),
        ({"dept": 3}, {"dept": 1, "a": 1, "b": 1}, {"dept": 24}),
        ({"top": 1, "dept": 2, "a": 1}, {"a": 2}, {"top": 24, "dept": 24}),  # each card counts once, from below
        ({"dept": 1, "a": 2}, {"dept": 2}, {"a": 48}),  # a department's pods do not use a team's reservation
    ],
)
def test_a_departments_reservation_is_used_by_the_teams_below_it(estate, reserved, held, charged):
    directory = {"top": {}, "dept": {"parent": "top"}, "a": {"parent": "dept"}, "b": {"parent": "top"}}
    estate.settings["teams"] = {"directory": directory}
    reserve(estate, **reserved)
    for team, gpus in held.items():
        estate.pod(team, gpus=gpus, team=team)
    assert dict(estate.run().sql("select team, sum(hours) from reserved_capacity group by 1")) == near(charged)


def test_a_team_uses_the_reservations_of_the_department_that_it_is_in_on_the_day(estate):
    two_clusters(estate)
    estate.settings["teams"] = {"directory": {"dept": {}, "a": {"parent": [{"from": NEXT_DAY, "value": "dept"}]}}}
    reserve(estate, dept=1, a=1)[0]["cluster"] = "c1"
    for day in (DAY, NEXT_DAY):
        for cluster in ("c1", "c2"):
            estate.pod("train", gpus=1, team="a", cluster=cluster, day=day)
    # The team's own reservation takes the card in c2, which the department's cannot use.
    assert estate.run(DAY, NEXT_DAY).sql("select day, team, hours from reserved_capacity") == [(DAY, "dept", 24)]


@pytest.mark.parametrize(("is_in_use", "charged"), [(False, 0), (True, 48)])
def test_a_reservation_under_a_name_that_the_team_takes_later(estate, is_in_use, charged):
    estate.settings["teams"] = {"aliases": {"a": {"team": "lab", "from": NEXT_DAY}}}
    reserve(estate, lab=2)
    estate.pod("train", gpus=2, team="a")
    if is_in_use:
        estate.pod("web", cores=1, team="lab")
    assert estate.run().one("select coalesce(sum(hours), 0) from reserved_capacity") == charged


@pytest.mark.parametrize(("is_in_use", "charged"), [(False, 24), (True, 48)])
def test_a_reservation_under_a_name_that_the_department_takes_later(estate, is_in_use, charged):
    directory = {"dept": {}, "group": {"parent": "dept"}, "a": {"parent": "group"}}
    estate.settings["teams"] = {"directory": directory, "aliases": {"dept": {"team": "lab", "from": NEXT_DAY}}}
    reserve(estate, lab=2)
    estate.pod("train", gpus=1, team="a")
    if is_in_use:
        estate.pod("web", cores=1, team="lab")
    assert estate.run().one("select sum(hours) from reserved_capacity") == charged
