"""Who is charged what for a bill's rows, and for the difference from the estimates that they cover."""

import json
import os
from decimal import Decimal

import pytest

from finops.common.errors import ConfigError
from finops.config.workspace import Workspace
from tests.support.bills import charge, deliver
from tests.support.estate import DAY, NEXT_DAY, moment, near, stamp
from tests.support.rented import OpenCostCluster, rent, with_own_node

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

API = {"name": "api", "vendor": "Vendor", "currency": "EUR", "requests": {"model_id": "ext"}}


def calls(estate, day=DAY, **spend):
    estate.settings["external_models"] = [API]
    estate.heartbeat(day)
    for team, amount in spend.items():
        estate.request(day=day, team=team, model_id="ext", spend=amount)


def test_a_rows_team_is_its_rules_then_its_tags_and_an_unused_commitment_is_idle(estate):
    estate.heartbeat()
    estate.settings["teams"] = {
        "aliases": {"old": "new"},
        "rules": [
            {"team": "later", "bill": "cloud", "from": NEXT_DAY},
            {"team": "research", "bill": "cloud", "sub_account": "0123*"},
            {"team": "by-name", "sub_account": "prod"},
            {"team": "data", "provider": "cloud", "service": "Storage", "bill_tags": {"a.b/c": "x*"}},
            {"team": "one", "resource": "I-1"},
        ],
    }
    rows = [
        charge(1, account="01234", tags={"team": "ignored"}),
        charge(2, account="9", SubAccountName="Prod"),
        charge(4, account="9", service="Storage", tags={"a.b/c": "xy"}),
        charge(8, account="9", service="Storage", tags={"a.b/c": "z", "team": " Old"}),
        charge(16, account="9", ResourceId="i-1"),
        charge(32, account="9", tags={"team": "__idle__"}),
        charge(64, account="01234", CommitmentDiscountStatus="Unused"),
    ]
    deliver(estate, *rows).run()
    teams = {"research": 1, "by-name": 2, "data": 4, "new": 8, "one": 16, "__unowned__": 32, "__idle__": 64}
    assert estate.teams("bill_cost") == teams
    assert estate.one("select sum(total_cost) from team_cost") == 144 + 127
    assert estate.one("select subject, amount from bill_team_finding") == ("cloud/9", 32)


@pytest.mark.parametrize(
    ("settings", "charged", "prepaid", "tax"),
    [({}, 48 + 10, 1200 - 48, 0), ({"cost": "billed"}, 1200 + 10, 0, 0), ({"exclude_tax": True}, 48, 1200 - 48, 10)],
)
def test_which_cost_is_charged_and_the_billed_total_stays(estate, settings, charged, prepaid, tax):
    estate.heartbeat()
    rows = [charge(1200, EffectiveCost=0, ChargeCategory="Purchase"), charge(0, EffectiveCost=48)]
    deliver(estate, *rows, charge(10, ChargeCategory="Tax"), charge(7, NEXT_DAY), **settings).run()
    totals = "select billed_cost, unbooked_cost, prepaid_cost, excluded_tax, bill_cost from bill_totals"
    assert estate.one(totals) == (1217, 7, prepaid, tax, charged)
    assert estate.one("select sum(cost), sum(billed_cost), sum(effective_cost) from bill_lines") == (charged, 1210, 58)


def test_each_row_converts_at_the_rate_of_its_day_and_our_own_currency_keeps_every_place(estate):
    estate.heartbeat(DAY, NEXT_DAY)
    estate.hardware["exchange_rates"]["USD"] = [{"from": DAY, "value": 0.5}, {"from": NEXT_DAY, "value": 0.9}]
    dollars = [charge(10, day, BillingCurrency="USD") for day in (DAY, NEXT_DAY)]
    deliver(estate, *dollars, charge("0.000000000000000001")).run(DAY, NEXT_DAY)
    assert estate.exact("select original_currency, original_billed_cost, cost from bill_lines order by cost") == [
        ("EUR", Decimal("1e-18"), Decimal("1e-18")),
        ("USD", 10, 5),
        ("USD", 10, 9),
    ]


def test_a_bill_counts_in_the_base_and_takes_its_tags_along(estate):
    estate.pod("train", gpus=1, team="a")
    estate.settings |= {"policy": {"idle": "proportional"}, "dimensions": [{"name": "product", "bill_tag": "Product"}]}
    rows = [charge(cost, tags={"team": "b", "Product": name}) for name, cost in {"x": 18, "y": 54}.items()]
    deliver(estate, *rows, charge(50, CommitmentDiscountStatus="Unused")).run()
    # Bases of 24 and 72 share 120 of idle.
    assert estate.teams() == {"a": 24 + 30, "b": 72 + 90, "__idle__": 50}
    tagged = estate.sql("select tags['product'], sum(cost) from tagged_cost where team = 'b' group by 1")
    assert dict(tagged) == {"x": 18 + 22.5, "y": 54 + 67.5}


def test_callers_share_the_difference_and_the_covered_rows_are_not_charged(estate):
    calls(estate, a=30, b=10)
    covers = [{"models": ["api"], "rows": {"service": "LLM"}}]
    rows = [charge(44, service="LLM", ProviderName="Vendor"), charge(5, tags={"team": "c"})]
    deliver(estate, *rows, covers=covers).run()
    assert estate.teams(where="team <> '__idle__'") == {"a": 33, "b": 11, "c": 5}
    assert estate.teams("bill_cost") == {"a": 3, "b": 1, "c": 5}
    assert estate.one("select billed_cost, estimated_cost, bill_cost from bill_totals") == (49, 40, 9)
    assert estate.sql("select code, subject, amount from findings where code like 'bill%'") == [
        ("bill_differs", "cloud/api", 4)
    ]
    exported = "select x_Team, ServiceProviderName, InvoiceIssuerName, ChargeCategory, EffectiveCost from focus"
    assert estate.sql(f"{exported} where x_CostBasis = 'Billed' order by 1") == [
        ("a", "Vendor", "Cloud Ltd", "Adjustment", 3),
        ("b", "Vendor", "Cloud Ltd", "Adjustment", 1),
        ("c", "Cloud", "Cloud Ltd", "Usage", 5),
    ]
    assert estate.one("select sum(cost) from recovered_cost where origin = 'Vendor' and part = 'external'") == 44


@pytest.mark.parametrize(
    ("spend", "billed", "settings", "expected"),
    [
        ({"a": 30, "b": 10}, 38, {}, {"a": -1.5, "b": -0.5}),
        ({"a": 30, "b": 10}, 42, {"difference": "unowned"}, {"__unowned__": 2}),
        ({"a": 30, "b": 10}, 42, {"covers": {"models": "api", "difference": "unowned"}}, {"__unowned__": 2}),
        ({}, 44, {}, {"__unowned__": 44}),
    ],
)
def test_who_takes_the_difference_and_five_per_cent_is_no_finding(estate, spend, billed, settings, expected):
    calls(estate, **spend)
    deliver(estate, charge(billed), **{"covers": {"models": "api"}} | settings).run()
    assert dict(estate.sql("select team, sum(cost) from ledger where bill = 'cloud' group by 1")) == expected
    assert estate.sql("select code from delivery_finding") == [("bill_differs",)] * (not spend)


def test_only_the_days_that_the_bill_has_are_compared(estate):
    calls(estate, a=30, b=10)
    calls(estate, NEXT_DAY, b=100)
    deliver(estate, charge(44), covers={"models": "api"}).run(DAY, NEXT_DAY)
    assert estate.teams(where="team <> '__idle__'") == {"a": 33, "b": 111}
    assert estate.sql("select day, status from coverage where source = 'bill/cloud' order by 1") == [
        (DAY, "complete"),
        (NEXT_DAY, "missing"),
    ]
    assert estate.sql("select day from day_finding where code = 'bill_day_missing'") == [(NEXT_DAY,)]


def test_a_day_that_was_delivered_before_its_end_keeps_its_estimate(estate):
    calls(estate, a=30)
    calls(estate, NEXT_DAY, a=100)
    deliver(estate, charge(33), charge(25, NEXT_DAY), covers={"models": "api"})
    morning = moment(6, NEXT_DAY).timestamp()
    os.utime(estate.root / "bills/cloud/bill.csv", (morning, morning))
    estate.run(DAY, NEXT_DAY)
    assert estate.one("select billed_cost, waiting_cost, estimated_cost, bill_cost from bill_totals") == (58, 25, 30, 3)
    assert estate.one(f"select status, hours_seen from coverage where kind = 'bill' and day = '{NEXT_DAY}'") == (
        "partial",
        6,
    )


@pytest.mark.parametrize(
    ("cells", "true_up", "findings"),
    [
        ({}, 1, [("cover_awaits_rows", 10)]),
        ({"ChargePeriodEnd": stamp(24, NEXT_DAY)}, -9, [("bill_differs", -9)]),
        ({"ChargeCategory": "Purchase"}, -9, [("bill_differs", -9)]),
    ],
)
def test_days_after_a_covers_last_row_keep_their_estimate_unless_it_may_be_for_them(estate, cells, true_up, findings):
    calls(estate, a=30)
    calls(estate, NEXT_DAY, a=10)
    rows = charge(31, service="LLM", **cells), charge(0), charge(0, NEXT_DAY)
    deliver(estate, *rows, covers={"models": "api", "rows": {"service": "LLM"}}).run(DAY, NEXT_DAY)
    assert estate.teams("bill_cost") == near({"a": true_up})
    assert estate.sql("select code, amount from delivery_finding") == findings


@pytest.mark.parametrize(
    ("first", "billed", "expected"),
    [
        (20, 40, {"a": 20, "b": 20}),
        (20, 38, {"a": 19, "b": 19}),
        (20, 44, {"a": 22, "b": 22}),
        # So little more than the second day's 20 cannot hold the first, which the bill then lacks.
        (100, 21, {"a": 100, "b": 21}),
    ],
)
def test_a_day_without_rows_may_be_billed_on_the_next(estate, first, billed, expected):
    calls(estate, a=first)
    calls(estate, NEXT_DAY, b=20)
    deliver(estate, charge(billed, NEXT_DAY), covers={"models": "api"}).run(DAY, NEXT_DAY)
    assert estate.teams(where="team <> '__idle__'") == near(expected)
    assert estate.sql("select day, team, cost from unbilled_estimates") == [(DAY, "a", 100)] * (first == 100)


@pytest.mark.parametrize(
    ("estimated", "billed", "expected", "standing"),
    [
        # Each day is billed on the next, 10 % dearer, so the last is still to come.
        ([10, 20, 30, 40], [0, 11, 22, 33], [11, 22, 33, 40], "d"),
        ([30, 10, 20, 50, 5], [0, 0, 30, 10, 20], [30, 10, 20, 50, 5], "de"),
        # These rows are on their own days, and the bill lacks the first.
        ([10, 20, 30, 40], [0, 21, 31.5, 42], [10, 21, 31.5, 42], "a"),
        # A bill that is far below its estimates fits no delay.
        ([1, 100, 100, 100], [0, 10, 10, 10], [1, 10, 10, 10], "a"),
    ],
)
def test_rows_that_follow_their_use_by_days_are_set_against_that_use(estate, estimated, billed, expected, standing):
    days = [f"2026-03-0{2 + number}" for number in range(len(estimated))]
    for day, team, spend in zip(days, "abcde", estimated, strict=False):
        calls(estate, day, **{team: spend})
    rows = [charge(cost, day) for day, cost in zip(days, billed, strict=True) if cost]
    deliver(estate, *rows, covers={"models": "api"}).run(*days)
    assert estate.teams(where="team <> '__idle__'") == near(dict(zip("abcde", expected, strict=False)))
    assert estate.one("select string_agg(team, '' order by team) from unbilled_estimates") == standing


def test_tax_alone_refunds_no_estimate(estate):
    calls(estate, a=30)
    rows = charge(6, service="LLM", ChargeCategory="Tax"), charge(0)
    deliver(estate, *rows, covers={"models": "api", "rows": {"service": "LLM"}}).run()
    assert estate.teams(where="team <> '__idle__'") == {"a": 30, "__unowned__": 6}


def test_what_is_billed_for_a_day_without_a_log_is_unobserved(estate):
    calls(estate, a=30)
    calls(estate, NEXT_DAY)
    deliver(estate, charge(33), charge(100, NEXT_DAY), covers={"models": "api"}).run(DAY, NEXT_DAY)
    assert estate.teams(where="team <> '__idle__'") == {"a": 33, "__unobserved__": 100}


def test_rent_that_is_billed_for_an_outage_is_unobserved(estate):
    """The node is seen for two hours, and billed for three."""
    rent(estate)
    cluster = with_own_node(OpenCostCluster(estate))
    cluster.node("burst-1", (9, 12))
    cluster.pod("train", "burst-1", (9, 12), gpus=8, team="a")
    cluster.outage(11, 13)
    deliver(estate, charge(120), covers={"rented": "burst"}).run()
    assert estate.teams("bill_cost") == near({"__unobserved__": 40})


def test_a_cover_that_matches_nothing_refunds_nobody(estate):
    calls(estate, a=30)
    deliver(estate, charge(5, tags={"team": "c"}), covers={"models": "api", "rows": {"service": "typo"}}).run()
    assert estate.teams(where="team <> '__idle__'") == {"a": 30, "c": 5}
    assert estate.sql("select code, amount from delivery_finding") == [("cover_without_rows", 30)]


def test_a_true_up_follows_the_calls_tags_and_namespace(estate):
    calls(estate)
    for customer, spend in {"x": 30, "y": 10}.items():
        estate.request(team="a", model_id="ext", spend=spend, request_tags=[f"customer:{customer}"])
    estate.settings["dimensions"] = [{"name": "customer", "gateway_tag": "customer:"}]
    rule = {"team": "a", "gateway_team": "a", "book_to": {"cluster": "c1", "namespace": "app"}}
    estate.settings["teams"] = {"rules": [rule]}
    deliver(estate, charge(44), covers={"models": "api"}).run()
    rows = estate.sql("select Tags, EffectiveCost from focus where x_RowKind = 'TokenTrueUp' order by 2")
    assert [(json.loads(tags), cost) for tags, cost in rows] == [
        ({"team": "a", "namespace": "app", "customer": "y"}, 1),
        ({"team": "a", "namespace": "app", "customer": "x"}, 3),
    ]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {"a": 5.4, "__idle__": 6.6}),
        ({"policy": {"idle": {"owner": "ops"}}}, {"a": 5.4, "ops": 6.6}),
        ({"rate_card": {"class": "burst", "gpu": 1, "cpu": 1, "ram": 1}}, {"__recovery__": 5.4, "__idle__": 6.6}),
    ],
)
def test_all_who_bore_a_rented_nodes_cost_share_its_difference(estate, settings, expected):
    """Three hours cost 120, of which four of its eight GPUs bear 54. The bill lacks the second day."""
    rent(estate)
    cluster = with_own_node(with_own_node(OpenCostCluster(estate)), NEXT_DAY)
    for day, team in {DAY: "a", NEXT_DAY: "b"}.items():
        cluster.node("burst-1", (9, 12), day=day)
        cluster.pod("train", "burst-1", (9, 12), gpus=4, team=team, day=day)
    estate.settings |= settings
    deliver(estate, charge(132), covers={"rented": "burst"}).run(DAY, NEXT_DAY)
    assert estate.teams("bill_cost") == near(expected)
    assert estate.one("select sum(cost) from recovered_cost where (part, origin) = ('rented', 'burst')") == 132 + 120
    described = "select distinct ServiceProviderName, InvoiceIssuerName, RegionId, x_CostBasis from focus"
    assert estate.one(f"{described} where ChargeDescription like '%of rented hardware'") == (
        "Nimbus",
        "Test",
        None,
        "Estimated",
    )


def test_a_rule_on_a_tag_that_was_not_stored_is_an_error_until_the_bill_is_read_again(estate):
    estate.heartbeat()
    deliver(estate, charge(5, tags={"owner": "x", "secret": "CANARY"})).run()
    estate.settings["teams"] = {"rules": [{"team": "a", "bill_tags": {"owner": "x"}}]}
    assert estate.run(offline=True).sql("select code from delivery_finding") == [("bill_tag_not_stored",)]
    assert estate.run().sql("select team, cost from bill_lines") == [("a", 5)]
    assert estate.sql("select code from delivery_finding") == []
    assert "CANARY" not in estate.stored_text()


def test_one_off_rows_are_no_guide_to_the_forecast(estate):
    estate.heartbeat()
    estate.settings["start"] = DAY
    tags = {"team": "a"}
    monthly = charge(500, tags=tags, ChargePeriodEnd="2026-04-01")
    deliver(estate, charge(10, tags=tags), monthly, charge(1000, tags=tags, ChargeCategory="Purchase")).run()
    assert estate.one("select forecast from budget_status where team = 'a'") == near(1000 + 500 + 30 * 10)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"covers": {"models": "apo"}}, "not under external_models. Did you mean 'api'"),
        ({"covers": {"models": "api", "rented": "burst"}}, "give either `models`"),
        ({"covers": [{"models": "api"}, {"rented": "x"}]}, "leaves none to the next"),
        ({"covers": [{"models": "api", "rows": {"service": "a"}}, {"models": "api"}]}, "covers api already"),
        ({"covers": {"rented": "box"}}, "'box' is no rented class"),
        ({"separate": True}, "must be `all`, or say which rows"),
        ({"files": "s3://bucket/prefix"}, "nothing names the server"),
        ({"name": "other"}, "'cloud' is not under `bills`"),
    ],
)
def test_faults_in_the_settings(estate, settings, message):
    estate.settings |= {"external_models": [API], "teams": {"rules": [{"team": "a", "bill": "cloud"}]}}
    estate.settings["bills"] = [{"name": "cloud", "files": "bills"} | settings]
    estate.write()
    with pytest.raises(ConfigError, match=message):
        _ = Workspace.open(estate.root).price_book
