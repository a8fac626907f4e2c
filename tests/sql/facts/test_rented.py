"""Nodes that are paid for by the minute. See tests/support/rented.py for the prices."""

from datetime import date

import pytest

from finops.common.errors import ConfigError
from finops.config.workspace import Workspace
from finops.doctor.nodes import compare_nodes, rented_rules
from finops.stages.facts import open_day
from finops.stages.inputs.price_inputs import price_inputs
from finops.stages.inputs.usage_inputs import node_sizes, usage_inputs
from finops.stages.stored_day import StoredDay
from tests.support.estate import DAY, NEXT_DAY, near
from tests.support.rented import BURST, OpenCostCluster, PrometheusCluster, own_nothing, rent, with_own_node

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]
THE_DAY = date.fromisoformat(DAY)

from_each_source = pytest.mark.parametrize("source", [OpenCostCluster, PrometheusCluster])


def rents(estate):
    return dict(estate.sql("select node, sum(rental_cost) from node_price where is_rented group by 1"))


def spare_gpu_hours(estate, node):
    return dict(estate.sql(f"select kind, hours from spare_capacity where node = '{node}' and resource = 'gpu'"))


def rent_findings(estate):
    rows = estate.sql("select code, subject, amount from day_finding where code like 'rent%'")
    return {(code, subject): amount for code, subject, amount in rows}


@from_each_source
def test_a_node_costs_the_minutes_in_which_it_is_reported(estate, source):
    cluster = source(estate)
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


@from_each_source
def test_an_outage_is_bridged_only_with_the_node_on_both_sides(estate, source):
    cluster = source(estate)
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


@from_each_source
def test_an_estate_may_own_nothing(estate, source):
    cluster = source(estate)
    rent(estate)
    own_nothing(estate)
    for name, hours in (("train", (10 + 20 / 60, 11 + 5 / 60)), ("tune", (15, 16))):
        cluster.node("burst-1", hours)
        cluster.pod(name, "burst-1", hours, gpus=4, team="a")
    estate.run()
    assert estate.teams() == near({"a": 4 * 1.75 * 4.5, "__idle__": 70 - 31.5})
    # Its silence may be an outage or an empty cluster, so the node's absence is not bridged.
    assert rent_findings(estate) == {("rent_unknown", "c1"): None}


def test_a_cluster_that_only_rents_may_be_silent_all_day(estate):
    rent(estate)
    own_nothing(estate)
    assert estate.run(depth="settled").findings("rent_unknown") == {"c1": None}


@from_each_source
def test_rules_by_labels_and_what_comes_before_them(estate, source):
    cluster = source(estate)
    estate.hardware["classes"]["small"] = {"cpu_cores": 10, "ram_gib": 25, "price_per_hour": 4, "provider": "lab"}
    estate.hardware["sites"]["lab"] |= {"grid_co2_g_per_kwh": 100, "shared_opex_per_year": {"staff": 365}}
    rent(estate, labels={"example.com/pool": "gpu-*"})
    rent(estate, nodes=["N*", "spot-*"], **{"class": "small"})
    rent(estate, nodes="never-*")
    rent(estate, nodes="*", until=DAY)
    estate.cluster["ignore_nodes"] = "spot-ignored"
    with_own_node(cluster)
    cluster.node("late", (1, 2))
    cluster.node("late", (2, 4), labels={"example_com_pool": "gpu-a"})
    cluster.node("reused", (1, 2), labels={"example_com_pool": "gpu-a"})
    cluster.node("reused", (5, 6), labels={"example_com_pool": "other"})
    cluster.node("spot-1", (1, 3), labels={"example_com_pool": "cpu"}, gpus=0)
    cluster.node("spot-bare", (1, 2), gpus=0)
    cluster.node("spot-ignored", (1, 3))
    estate.run()
    assert rents(estate) == near({"late": 120, "reused": 80, "spot-1": 8, "spot-bare": 4})
    # Without a split, 10 cores weigh 0.3 and 25 GiB 0.1.
    assert estate.one("select cost from node_price where node = 'spot-1' and resource = 'cpu'") == near(6)
    assert estate.one("select sum(cost) from node_price where node = 'n1'") == near(145)
    assert rent_findings(estate) == near(
        {
            ("rented_class_uncertain", "c1/reused"): 40,
            ("rented_class_uncertain", "c1/spot-bare"): 4,
            ("rented_node_registered", "c1/n1"): None,
        }
    )
    workspace, data = estate.unpublished.workspace, estate.unpublished.data
    with open_day(data, StoredDay.read(workspace, data, THE_DAY)) as engine:
        nodes = compare_nodes(engine.read("reported_node"), workspace.price_book, THE_DAY)
        rules = list(rented_rules(engine, workspace.price_book, THE_DAY))
    assert "fail" not in {one.level for one in nodes}
    assert [one.text.partition(") ")[2] for one in rules] == [
        "matched late, reused: 5.00 node-hours for 200.00 EUR.",
        "matched spot-1, spot-bare: 3.00 node-hours for 12.00 EUR.",
        "matches n1, where the register's row counts.",
        f"matched no node on {DAY}. That is normal if none was rented; --day tries another.",
        f"does not apply on {DAY}.",
    ]


@from_each_source
def test_machines_that_have_one_name_are_each_priced_by_their_own_labels(estate, source):
    cluster = source(estate)
    rent(estate, labels={"pool": "small"}, **{"class": "small"})
    rent(estate, labels={"pool": "spot"}, **{"class": "spot"})
    rent(estate, labels={"pool": "full"})
    classes = estate.hardware["classes"]
    classes["spot"] = classes["burst"] | {"price_per_hour": 20}
    classes["small"] = classes["burst"] | {"price_per_hour": 10, "gpus": 1}
    with_own_node(cluster)
    lives = {"small": ((1, 2), 1), "spot": ((4, 6), 8), "full": ((6, 9), 8), "stranger": ((12, 13), 8)}
    for pool, (hours, gpus) in lives.items():
        cluster.node("reused", hours, labels={"pool": pool}, gpus=gpus)
        cluster.pod(pool, "reused", hours, gpus=gpus, team=pool)
    # This one keeps running under a label that no rule names.
    cluster.node("drained", (1, 2), labels={"pool": "full"})
    cluster.node("drained", (2, 3), labels={"pool": "drain"})
    estate.run()
    assert rents(estate) == near({"reused (small)": 10, "reused": 3 * 20, "reused (burst)": 3 * 40, "drained": 80})
    charged = {"small": 9, "spot": 2 * 18, "full": 3 * 36, "__unobserved__": 20}
    assert estate.teams(where="team not in ('__idle__', 'platform')") == near(charged)
    assert rent_findings(estate) == near({("rented_class_uncertain", "c1/reused"): 20})
    assert estate.sql("select nodes, hours from rule_match order by rule") == [
        (["reused (small)"], 1),
        (["reused"], 3),
        (["drained", "reused (burst)"], 5),
    ]


@from_each_source
def test_machines_that_have_one_name_are_each_sized_by_their_own_class_and_labels(estate, source):
    cluster = source(estate)
    a30 = {"nvidia_com_gpu_product": "NVIDIA-A30-MIG-1g.6gb", "nvidia_com_gpu_count": "8"}
    a100 = {"nvidia_com_gpu_product": "NVIDIA-A100-MIG-1g.10gb", "nvidia_com_gpu_count": "56"}
    # The class, the node's labels, the GPUs that it offers, and the cards that one of them is.
    machines = {
        "seven": ({"gpus": 8}, a100, 56, 1 / 7),
        "four": ({"gpus": 2}, a30, 8, 1 / 4),
        "stated": ({"gpus": 2, "sharing": {"replicas": 3}}, {}, 6, 1 / 3),
        "offered": ({"gpus": 1}, {}, 16, 1 / 16),
        "whole": ({"gpus": 4}, {}, 4, 1),
    }
    with_own_node(cluster)
    for number, (pool, (of_class, labels, offered, _)) in enumerate(machines.items()):
        rent(estate, labels={"pool": pool}, **{"class": pool})
        estate.hardware["classes"][pool] = estate.hardware["classes"]["burst"] | of_class
        hours = (4 * number, 4 * number + 2)
        cluster.node("reused", hours, labels=labels | {"pool": pool}, gpus=offered)
        cluster.pod(pool, "reused", hours, gpus=1, team=pool)
    instance = {"GPU_I_ID": "1", "GPU_I_PROFILE": "1g.6gb"}
    estate.dcgm(0, pod="four", node="reused", hours=(4, 6), labels=instance)
    held = estate.run().sql("select team, sum(hours) from holding where resource = 'gpu' group by team")
    assert dict(held) == near({pool: 2 * cards for pool, (*_, cards) in machines.items()}, 2e-6)
    # A quarter of a card that costs 18 an hour is idle for two hours, less the last scrape.
    assert estate.one("select node, cost from idle_period") == near(("reused (four)", 9), 0.2)
    assert estate.sql("select code from day_finding where code not in ('series_missing', 'gpu_unmeasured')") == []


@from_each_source
def test_a_later_machine_whose_class_lacks_its_cards_is_held_aside_alone(estate, source):
    cluster = source(estate)
    with_own_node(cluster)
    lives = {"full": ((1, 3), 8), "plain": ((3, 5), 0), "wrong": ((8, 11), 2)}
    for pool, (hours, gpus) in lives.items():
        rent(estate, labels={"pool": pool}, **{"class": pool})
        sizes = {} if pool == "full" else {"gpus": 0, "split": {"cpu": 1, "ram": 1}}
        estate.hardware["classes"][pool] = estate.hardware["classes"]["burst"] | sizes
        cluster.node("reused", hours, labels={"pool": pool}, gpus=gpus)
        cluster.pod(pool, "reused", hours, gpus=gpus, cores=5, team=pool)
    charged = {"full": 2 * (36 + 1.2), "plain": 2 * 10, "__unobserved__": 3 * 40}
    assert estate.run().teams(where="team not in ('__idle__', 'platform')") == near(charged)
    assert estate.findings("resource_not_priced") == near({"c1/reused (wrong)/gpu": 120})


@from_each_source
def test_pods_show_a_node_that_the_list_lacks(estate, source):
    cluster = source(estate)
    rent(estate)
    with_own_node(cluster)
    cluster.node("burst-1", (10, 11))
    cluster.pod("train", "burst-1", (10, 12.5), gpus=8, team="a")
    cluster.pod("tune", "burst-2", (10.5, 11), gpus=2, team="a")
    estate.run()
    assert rents(estate) == near({"burst-1": 100, "burst-2": 20})
    assert estate.one("select sum(cost) from holding where team = 'a'") == near((20 + 1) * 4.5)
    assert rent_findings(estate) == near({("rent_from_pods", "c1/burst-1"): 60, ("rent_from_pods", "c1/burst-2"): 20})
    assert estate.sql("select node from unknown_node") == []


@from_each_source
def test_shared_cards_rates_and_reservations(estate, source):
    cluster = source(estate)
    rent(estate)
    estate.hardware["classes"]["burst"]["sharing"] = {"replicas": 4}
    estate.settings["rate_card"] = [{"class": "burst", "gpu": 5}]
    estate.settings["reservations"] = [{"team": "a", "class": "burst", "gpus": 4}]
    estate.settings["policy"] = {"rate": "class"}
    with_own_node(cluster)
    cluster.node("burst-1", (10.5, 12), gpus=32)
    cluster.pod("train", "burst-1", (10.5, 12), gpus=4, team="a")
    estate.run()
    held = "select hours, cost, actual_cost from holding where team = 'a'"
    assert estate.one(held) == near((1.5, 7.5, 6.75))
    # Three more cards are reserved, for the hour and a half in which there were any.
    assert estate.one("select hours from reserved_capacity") == near(4.5)
    assert estate.sql("select code from day_finding where code not in ('series_missing', 'gpu_unmeasured')") == []


def test_without_assets_and_on_a_blind_day_the_rent_is_in_doubt(estate):
    rent(estate)
    cluster = OpenCostCluster(estate)
    cluster.pod("agent", "n1")
    cluster.pod("train", "burst-1", (10, 12), gpus=8, team="a")
    estate.run(DAY, NEXT_DAY)
    assert rents(estate) == near({"burst-1": 80})
    assert estate.sql("select day, code, subject from day_finding where code like 'rent%' order by all") == [
        (DAY, "rent_from_pods", "c1/burst-1"),
        (DAY, "rent_unknown", "c1"),
        (NEXT_DAY, "rent_unknown", "c1"),
    ]


def test_a_price_is_needed_only_on_a_day_with_nodes_and_is_not_part_of_usage(estate):
    def inputs():
        estate.write()
        workspace = Workspace.open(estate.root)
        book = workspace.price_book
        return usage_inputs(workspace, THE_DAY), price_inputs(book, THE_DAY), node_sizes(book, THE_DAY)

    rent(estate)
    before = inputs()
    estate.hardware["classes"]["burst"]["price_per_hour"] = [{"from": NEXT_DAY, "value": "$90"}]
    assert [old == new for old, new in zip(before, inputs(), strict=True)] == [True, False, True]
    estate.hardware["rented"][0]["nodes"] = "b*"
    assert inputs()[2] != before[2]
    cluster = with_own_node(OpenCostCluster(estate))
    estate.run()
    cluster.node("burst-1", (1, 2))
    with pytest.raises(ConfigError, match=f"classes.burst.price_per_hour has no value on {DAY}"):
        estate.run()


def _burst(**changes):
    return lambda estate: estate.hardware["classes"].update(
        burst={key: value for key, value in (BURST | changes).items() if value is not None}
    )


def _rule(**changes):
    return lambda estate: estate.hardware["rented"][0].update(changes)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (_burst(split=None), "classes.burst: has GPUs, and nothing says what share of the rent they bear"),
        (_burst(power_kw=3), "classes.burst.power_kw: is for owned or leased nodes"),
        (_burst(provider=None), "classes.burst.provider: is required"),
        (_burst(price_per_hour=None), "classes.burst.price_per_hour: is required"),
        (_rule(**{"class": "box"}), "rented[0].class: box has no price_per_hour"),
        (_rule(**{"class": "brust"}), "rented[0].class: there is no class 'brust'. Did you mean 'burst'?"),
        (_rule(cluster="c2"), "rented[0].cluster: 'c2' is not in finops.yaml"),
        (_rule(nodes=None), "rented[0]: does not say which nodes are rented"),
        (_rule(nodes="a-*, b-*"), "rented[0].nodes: 'a-*, b-*' can be no node's name"),
        (lambda estate: estate.nodes.append("c1,b,burst,lab,2026-01-01,,,"), "burst is rented by the hour"),
        (lambda estate: estate.hardware.pop("sites"), "sites: is required"),
        (
            lambda estate: estate.settings.update(clusters=[{"name": "c1", "slurm": {"files": "in/*"}}]),
            "c1 is read only from Slurm",
        ),
        (
            lambda estate: estate.hardware["sites"]["lab"].update(
                shared_opex_per_year={"staff": {"amount": 1, "classes": "burst"}}
            ),
            "rented nodes bear no cost of a site",
        ),
    ],
)
def test_misuse_is_refused_with_its_place(estate, change, message):
    rent(estate)
    change(estate)
    estate.write()
    with pytest.raises(ConfigError) as refusal:
        _ = Workspace.open(estate.root).price_book
    assert message in str(refusal.value)
