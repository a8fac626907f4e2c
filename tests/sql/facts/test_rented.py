"""Nodes that are paid for by the minute. See tests/support/rented.py for the prices."""

import pytest

from tests.support.estate import near
from tests.support.rented import OpenCostCluster, PrometheusCluster, own_nothing, rent, with_own_node

pytestmark = pytest.mark.on_demand


@pytest.fixture(params=[OpenCostCluster, PrometheusCluster])
def cluster(request, estate):
    return request.param(estate)


def rents(estate):
    return dict(estate.sql("select node, sum(rental_cost) from node_price where is_rented group by 1"))


def spare_gpu_hours(estate, node):
    return dict(estate.sql(f"select kind, hours from spare_capacity where node = '{node}' and resource = 'gpu'"))


def rent_findings(estate):
    rows = estate.sql("select code, subject, amount from day_finding where code like 'rent%'")
    return {(code, subject): amount for code, subject, amount in rows}


def test_a_node_costs_the_minutes_in_which_it_is_reported(estate, cluster):
    rent(estate)
    with_own_node(cluster)
    cluster.node("burst-1", (10, 13))
    cluster.pod("train", "burst-1", (10, 12), gpus=8, team="a")
    cluster.node("burst-2", (10 + 20 / 60, 11 + 5 / 60))
    cluster.node("burst-3", (2, 3))
    cluster.node("burst-3", (20, 20 + 20 / 60))
    estate.run()
    assert rents(estate) == near({"burst-1": 120, "burst-2": 30, "burst-3": 40 + 40 / 3})
    assert estate.one("select cost from price_book_cost") == near(144 + 190 + 40 / 3)
    assert estate.one(
        "select site, capacity_hours, unit_price, cost, depreciation_cost + energy_cost + site_opex_cost "
        "from node_price where node = 'burst-2' and resource = 'gpu'"
    ) == ("Nimbus", 6, 4.5, 27, 0)
    assert estate.one("select cost from holding where team = 'a'") == 72
    assert spare_gpu_hours(estate, "burst-1") == {"Idle": 8}
    assert spare_gpu_hours(estate, "burst-2") == {"Idle": 6}
    assert rent_findings(estate) == {}


def test_an_outage_is_bridged_only_with_the_node_on_both_sides(estate, cluster):
    rent(estate)
    with_own_node(cluster)
    cluster.node("burst-through", (9, 14))
    cluster.node("burst-cut", (9, 12))
    cluster.node("burst-back", (8, 9))
    cluster.node("burst-back", (14, 15))
    cluster.outage(11, 13)
    estate.run()
    assert rents(estate) == near({"burst-through": 200, "burst-cut": 80, "burst-back": 80})
    assert spare_gpu_hours(estate, "burst-through") == {"Idle": 24, "Unobserved": 16}
    assert rent_findings(estate) == near({("rent_bridged", "c1/burst-through"): 80, ("rent_unknown", "c1"): 80})


@pytest.mark.settled
def test_an_estate_may_own_nothing(estate, cluster):
    rent(estate)
    own_nothing(estate)
    for name, hours in (("train", (10 + 20 / 60, 11 + 5 / 60)), ("tune", (15, 16))):
        cluster.node("burst-1", hours)
        cluster.pod(name, "burst-1", hours, gpus=4, team="a")
    estate.run(depth="settled")
    assert estate.teams() == near({"a": 4 * 1.75 * 4.5, "__idle__": 70 - 31.5})
    assert estate.findings("rent_unknown") == {"c1": None}
