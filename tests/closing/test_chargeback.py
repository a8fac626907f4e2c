"""Rates, reservations, departments and dimensions through a close."""

import shutil

import pytest

from tests.conftest import ROOT
from tests.support.bills import charge, deliver
from tests.support.estate import BOX, Estate, near
from tests.support.month_end import APRIL, MARCH, corrections, done, freeze, frozen, journal, month_end, price, settle
from tests.support.rented import OpenCostCluster, rent, with_own_node

CUSTOMER = {"name": "customer", "label": "customer", "gateway_tag": "customer:"}


def by(estate, dimension, month=3):
    query = f"select tags['{dimension}'], sum(cost) from tagged_cost where month(day) = {month} group by 1"
    return dict(estate.sql(query))


def march_under_a_rate_card(root):
    """A GPU costs 28 a day and is charged 48."""
    estate = month_end(root)
    estate.settings |= {
        "rate_card": [{"class": "box", "gpu": 2}],
        "reservations": [{"team": "b", "class": "box", "gpus": 2}],
        "dimensions": ["product"],
        "journal": {"borne_by": {"recovery": "CC-9"}},
    }
    estate.settings["teams"]["directory"] |= {"dept": {}, "other": {}, "b": {"parent": "dept"}}
    estate.pod("train", gpus=2, team="a", day=MARCH, labels={"product": "chat", "customer": "acme"})
    estate.request(day=MARCH, team="b", model_id="ext", spend=30, request_tags=["customer:acme"])
    done(price(estate, MARCH, APRIL), "close", "2026-03")
    return estate


@pytest.fixture
def rated(built_once, tmp_path):
    return built_once(march_under_a_rate_card).copy_to(tmp_path / "rated")


def test_the_journal_posts_the_variance_on_its_own_account(rated):
    assert journal(rated) == {
        ("gpu-chargeback", "CC-1"): 96,
        ("gpu-chargeback", "b"): 48 + 48 + 20,
        ("gpu-chargeback", "gpu-cluster"): 56,
        ("gpu-rate-variance", "CC-9"): -4 * 20,
        ("recovery-depreciation", "gpu-cluster"): -144,
        ("recovery-energy", "gpu-cluster"): -24,
        ("recovery-external-apis", "gpu-cluster"): -20,
    }


@pytest.mark.parametrize("name", ["box", "renamed"])
def test_a_closed_month_keeps_its_rates_and_tree_and_a_late_price_moves_only_pseudo_teams(rated, name):
    rated.hardware["classes"] = {name: rated.hardware["classes"]["box"]}
    rated.nodes = [row.replace(",box,", f",{name},") for row in rated.nodes]
    rated.settings |= {"rate_card": [{"class": name, "gpu": 9}], "reservations": []}
    rated.settings["teams"]["directory"]["b"]["parent"] = "other"
    rated.hardware["sites"]["lab"]["energy_price_kwh"] = 2
    assert corrections(settle(rated)) == near({"__recovery__": 16, "__idle__": 8})
    parents = rated.sql("select day, ancestor from team_tree where depth = 1 order by 1")
    assert parents == [(MARCH, "dept"), (APRIL, "other")]


def close_with(estate, classes, **rules):
    """Closes March with a node in each of the classes, on which `a` holds one GPU."""
    estate.settings |= {"start": MARCH, "until": "2026-04-02"} | rules
    register(estate, classes)
    for day in (MARCH, APRIL):
        for number in range(len(classes)):
            estate.pod(f"train-{number}", node=f"n{number}", gpus=1, team="a", day=day)
    freeze(price(estate, MARCH, APRIL))


def register(estate, classes):
    estate.hardware["classes"] = dict.fromkeys(classes, BOX)
    estate.nodes = [f"c1,n{number},{name},lab,2026-01-01,,," for number, name in enumerate(classes)]


def test_a_closed_months_nodes_keep_their_rates_and_reservations_through_splits_and_mergers(estate):
    card = [{"class": name, "gpu": rate} for name, rate in {"p": 2, "q": 2, "r": 3, "s": 3}.items()]
    close_with(estate, "ppqrss", rate_card=card, reservations=[{"team": "a", "class": "s", "gpus": 3}])
    estate.settings |= {"rate_card": [], "reservations": []}
    for classes in ("pxqrsy", "xxyyzz", "ppppss"):
        register(estate, classes)
        assert corrections(settle(estate)) == {}
    # Both classes last, so the second node was registered wrongly, and its card costs 3 for 2.
    register(estate, "prqrss")
    assert corrections(settle(estate)) == near({"a": 24, "__recovery__": -24})


def test_a_restated_month_keeps_the_classes_of_its_restatement(estate):
    close_with(estate, "ppp", rate_card=[{"class": "p", "gpu": 2}])
    register(estate, "pqq")
    estate.settings["rate_card"].append({"class": "q", "gpu": 5})
    estate.write()
    done(estate, "restate", "2026-03")
    restated = near({"a": 2 * 3 * 24, "__recovery__": -2 * 3 * 24})
    register(estate, "pqx")
    assert corrections(settle(estate)) == restated
    # An earlier release kept no classes with a restatement, so those of the close serve.
    [kept] = (estate.root / "data/closed").glob("*.parquet")
    kept.unlink()
    register(estate, "xqq")
    estate.settings["rate_card"] = []
    assert corrections(settle(estate)) == restated


@pytest.mark.settled
def test_rented_nodes_keep_their_rate_and_their_bill_when_their_rule_is_rewritten(estate):
    estate.settings |= {"start": MARCH, "until": "2026-04-02", "rate_card": [{"class": "burst", "gpu": 6}]}
    rent(estate)
    cluster = with_own_node(with_own_node(OpenCostCluster(estate), MARCH), APRIL)
    cluster.node("burst-1", (9, 10), labels={"pool": "spot"}, day=MARCH)
    cluster.pod("train", "burst-1", (9, 10), gpus=8, team="a", day=MARCH)
    deliver(estate, charge(40, MARCH), covers={"rented": "burst"})
    freeze(price(estate, MARCH, APRIL))
    estate.hardware["classes"]["spot"] = estate.hardware["classes"].pop("burst")
    estate.hardware["rented"] = [{"cluster": "c1", "class": "spot", "labels": {"pool": "spot"}}]
    estate.settings["rate_card"] = []
    estate.settings["bills"][0]["covers"] = {"rented": "spot"}
    assert corrections(estate.run(MARCH, APRIL)) == {}
    # A node that the close did not know is charged 6 a card-hour too.
    cluster.node("late-1", (12, 13), labels={"pool": "spot"}, day=MARCH)
    cluster.pod("tune", "late-1", (12, 13), gpus=8, team="b", day=MARCH)
    deliver(estate, charge(80, MARCH), covers={"rented": "spot"})
    assert corrections(estate.run(MARCH)) == near({"b": 48, "__recovery__": 36 - 48, "__idle__": 4})


def closed_with_two_rented_classes(root):
    """The bill covers only the class `burst`."""
    estate = Estate(root, "settled")
    estate.settings |= {"start": MARCH, "until": "2026-04-02"}
    rent(estate)
    classes = estate.hardware["classes"]
    classes["other"] = classes["burst"]
    estate.hardware["rented"].append({"cluster": "c1", "class": "other", "nodes": "other-*"})
    cluster = with_own_node(with_own_node(OpenCostCluster(estate), MARCH), APRIL)
    for node, team in (("burst-1", "a"), ("other-1", "b")):
        cluster.node(node, (9, 10), day=MARCH)
        cluster.pod(f"on-{node}", node, (9, 10), gpus=8, team=team, day=MARCH)
    deliver(estate, charge(41, MARCH), covers={"rented": "burst"})
    return freeze(price(estate, MARCH, APRIL))


@pytest.mark.parametrize("merged", ["burst", "other", "new"])
def test_a_bill_pays_for_the_same_nodes_after_their_class_is_merged(built_once, tmp_path, merged):
    estate = built_once(closed_with_two_rented_classes).copy_to(tmp_path / "copy")
    classes = estate.hardware["classes"]
    del classes["other"]
    classes[merged] = classes.pop("burst")
    estate.hardware["rented"] = [{"cluster": "c1", "class": merged, "nodes": ["burst-*", "other-*"]}]
    estate.settings["bills"][0]["covers"] = {"rented": merged}
    assert corrections(estate.run(MARCH, APRIL)) == {}


def test_a_department_gets_back_the_days_that_an_old_release_left_out_before_a_rename(estate, monkeypatch):
    directory = {"dept": {"budget_per_year": 500}, "lab": {"parent": "dept"}}
    aliases = {"a": {"team": "lab", "from": APRIL}}
    estate.settings |= {"start": MARCH, "until": "2026-04-02", "teams": {"directory": directory, "aliases": aliases}}
    for day in (MARCH, APRIL):
        estate.pod("train", gpus=1, team="a", day=day)
    with monkeypatch.context() as release:
        release.setattr("finops.closing.close.__version__", "0.8.0")
        release.setattr("finops.stages.inputs.team_inputs._fallback_rows", lambda *_: [])
        done(price(estate, MARCH, APRIL), "close", "2026-03")
    year = f"select year_cost from budget_status where team = 'dept' and month = '{APRIL}'"
    assert estate.one(year) == 24
    assert estate.run(APRIL, offline=True).one(year) == 48
    done(estate, "verify")


def test_a_later_dimension_fills_the_closed_month_and_outlives_its_inputs(rated):
    closed, teams = frozen(rated), rated.sql("from team_cost order by all")
    rated.settings["dimensions"].append(CUSTOMER)
    rated.run(APRIL, offline=True)
    assert by(rated, "customer") == near({"acme": 96 + 15, "__none__": 188 - 111})
    assert by(rated, "product") == near({"chat": 96, "__none__": 92})
    assert (frozen(rated), rated.sql("from team_cost order by all")) == (closed, teams)
    done(rated, "verify")

    (rated.root / f"data/inputs/container/c1/{MARCH}.parquet").unlink()
    rated.settings["dimensions"].append("tier")
    rated.run(APRIL, offline=True)
    assert "do not tell the tier of use that cost 164.00" in done(rated, "report", "--by", "tier", "--month", "2026-03")
    assert (by(rated, "customer")["acme"], by(rated, "tier")) == (near(111), near({"__none__": 188}))
    assert rated.findings("dimension_not_filled") == near({"2026-03": 96 + 48 + 20})


def test_a_restated_month_is_filled_under_the_rules_of_its_frozen_amounts(rated):
    rated.settings["teams"]["aliases"] = {"b": "a"}
    rated.settings["policy"] = {"shared": [{"name": "new", "pods": {"namespace": "none"}}]}
    rated.write()
    done(rated, "restate", "2026-03", "--yes")
    rated.settings["dimensions"].append(CUSTOMER)
    rated.put("pricing/adjustments.csv", f"date,amount,pool\n{MARCH},7,new\n")
    settle(rated)
    query = "select team, sum(cost) from tagged_cost where month(day) = 3 and tags['customer'] = 'acme' group by 1"
    assert dict(rated.sql(query)) == near({"a": 96, "b": 15})


def test_a_month_that_an_earlier_release_closed_gains_tags_and_departments(tmp_path):
    shutil.unpack_archive(ROOT / "tests/releases/0.1.0.tar.xz", tmp_path, filter="data")
    estate = Estate.existing(tmp_path)
    estate.settings["dimensions"] = [{"name": "owner", "label": "team"}]
    estate.settings["teams"]["directory"] |= {"dept": {"budget_per_year": 100}, "b": {"parent": "dept"}}
    settle(estate)
    # The frozen amounts are divided. The late request of 15 stays a correction in April.
    assert by(estate, "owner") == near({"a": 56, "b": 28, "__none__": 84 + 5})
    assert estate.one("select year_cost, status from budget_status where team = 'dept'") == (
        near(2 * 33 + 15),
        "at_risk",
    )
    assert estate.one("select sum(actual_cost) from workload_cost") == near(2 * 84)


def test_the_journal_follows_a_cost_centre_that_changes_and_credits_the_cost_of_capital(estate):
    days = ["2026-03-30", MARCH]
    centres = [{"from": day, "value": centre} for day, centre in zip(days, ("old", "new"), strict=True)]
    estate.settings |= {"start": days[0], "teams": {"directory": {"a": {"cost_centre": centres}}}}
    # The node is worth 525,600 and 525,456 on the two mornings, and capital costs a ten-thousandth of that a day.
    estate.nodes, estate.hardware["cost_of_capital"] = [f"c1,n1,box,lab,{days[0]},,,"], 0.0365
    for day in days:
        estate.pod("train", gpus=3, team="a", day=day)
    done(price(estate, *days), "close", "2026-03")
    expected = {("gpu-chargeback", "old"): 98.28, ("gpu-chargeback", "new"): 98.27}
    expected |= {("gpu-chargeback", "gpu-cluster"): 196.55, ("recovery-depreciation", "gpu-cluster"): -288}
    assert journal(estate) == near(expected | {("recovery-capital", "gpu-cluster"): -105.11}, 0.011)
