"""A bill beside the estimates, and the other bills, that have the same cost."""

import json

import pytest

from tests.support.bills import charge, deliver, deliver_file
from tests.support.estate import DAY, NEXT_DAY, moment, near
from tests.support.rented import OpenCostCluster, rent, with_own_node

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

AI = "AI and Machine Learning"
EC2 = "Amazon Elastic Compute Cloud"


def call(estate, name, vendor, team, spend, day=DAY, **logged):
    estate.heartbeat(day)
    entry = {"name": name, "vendor": vendor, "currency": "EUR", "requests": {"model_id": name}}
    if entry not in estate.settings.setdefault("external_models", []):
        estate.settings["external_models"].append(entry)
    estate.request(day=day, team=team, model_id=name, spend=spend, **{"model": name} | logged)


def sold(cost, provider, service, category=AI, day=DAY, **cells):
    """A row of the team `tagged`."""
    cells |= {"ProviderName": provider, "InvoiceIssuerName": provider, "ServiceCategory": category}
    return charge(cost, day, service=service, account=provider, tags={"team": "tagged"}, **cells)


def openai(estate, items, **settings):
    results = [
        {"amount": {"value": cost, "currency": "eur"}, "line_item": item, "project_id": "p1"}
        for item, cost in items.items()
    ]
    day = {"start_time": int(moment(0).timestamp()), "end_time": int(moment(24).timestamp()), "results": results}
    reply = json.dumps({"data": [day], "has_more": False})
    return deliver_file(estate, reply, name="openai", file="costs.json", format="openai", **settings)


def teams(estate):
    return estate.teams(where="team <> '__idle__'")


def held(estate):
    return dict(estate.sql("select subject, amount from delivery_finding where code = 'bill_not_covering'"))


def test_a_model_is_known_under_the_name_of_whoever_sells_it(estate):
    call(estate, "sonnet", "Anthropic", "a", 1, model="bedrock/anthropic.claude-sonnet-4")
    call(estate, "chat", "OpenAI", "a", 2, api_base="https://example.openai.azure.com")
    call(estate, "flash", "Google", "a", 4)
    call(estate, "direct", "Anthropic", "a", 8, api_base="https://api.anthropic.com")
    call(estate, "open", "Meta", "a", 16, model="together_ai/llama", api_base="https://api.meta.example")
    doubted = [
        sold(10, "AWS", "Amazon Bedrock"),
        sold(20, "AWS", "Claude Sonnet 4 (Amazon Bedrock Edition)", "Other"),
        sold(40, "Microsoft", "Azure AI Services"),
        sold(80, "Google Cloud", "Vertex AI", ""),
        sold(160, "Meta Platforms", "Usage", "Other"),
    ]
    others = [
        sold(100, "AWS", "Amazon SageMaker"),
        sold(200, "AWS", EC2, "Compute"),
        sold(400, "Microsoft", "Azure Machine Learning"),
        sold(800, "Google Cloud", "Cloud Storage", "Storage"),
        sold(1600, "Oracle", "Generative AI"),
        sold(3200, "AWS", "Amazon Bedrock", ChargeCategory="Tax"),
    ]
    deliver(estate, *doubted, *others).run()
    assert held(estate) == {"cloud/sonnet": 30, "cloud/chat": 40, "cloud/flash": 80, "cloud/open": 160}
    assert teams(estate) == {"a": 31, "tagged": 6300}
    assert estate.one("select billed_cost, held_cost, bill_cost from bill_totals") == (6610, 310, 6300)
    assert estate.sql("select distinct team, cost from bill_lines where treatment = 'held'") == [(None, 0)]


def test_without_a_known_route_any_seller_of_the_model_may_have_it(estate):
    call(estate, "claude", "Anthropic", "a", 1)
    call(estate, "chat", "OpenAI", "a", 2)
    rows = sold(10, "AWS", "Amazon Bedrock"), sold(20, "Microsoft", "Foundry Models"), sold(40, "Broker", "Calls")
    deliver(estate, *rows).run()
    assert held(estate) == {"cloud/claude": 10, "cloud/chat, claude": 60}


@pytest.mark.parametrize(
    ("settings", "expected", "doubts"),
    [
        ({}, {"tagged": 7}, {"cloud/burst": 132 + 50}),
        ({"separate": "all"}, {"tagged": 132 + 50 + 7}, {}),
        ({"separate": {"resource": "i-web"}}, {"tagged": 50 + 7}, {"cloud/burst": 132}),
        ({"covers": {"rented": "burst", "rows": {"resource": "i-gpu"}}}, {"tagged": 50 + 7, "__idle__": 12}, {}),
        ({"covers": {"rented": "burst", "rows": {"resource": "typo"}}}, {"tagged": 7}, {"cloud/burst": 132 + 50}),
        ({"covers": {"rented": "burst"}}, {"tagged": 7, "__idle__": 12 + 50}, {}),
    ],
)
def test_a_clouds_machines_are_held_until_it_is_said_which_are_the_rented_nodes(estate, settings, expected, doubts):
    """Three idle hours cost 120."""
    rent(estate)
    estate.hardware["classes"]["burst"]["provider"] = "Amazon Web Services"
    with_own_node(OpenCostCluster(estate)).node("burst-1", (9, 12))
    machines = [
        sold(cost, "AWS", EC2, "Compute", ResourceId=name) for name, cost in {"i-gpu": 132, "i-web": 50}.items()
    ]
    others = sold(1, "AWS", EC2, "Storage"), sold(2, "AWS", "AWS Lambda", "Compute")
    deliver(estate, *machines, *others, sold(4, "Microsoft", "Virtual Machines", "Compute"), **settings).run()
    assert (estate.teams("bill_cost"), held(estate)) == (near(expected), doubts)


@pytest.mark.parametrize(
    ("settings", "expected", "doubts"),
    [({}, {"a": 30, "b": 10}, {"cloud/llama": 40}), ({"separate": "all"}, {"a": 40, "b": 10}, {})],
)
def test_a_cover_is_held_while_its_rows_may_have_another_model(estate, settings, expected, doubts):
    call(estate, "claude", "Anthropic", "a", 30)
    call(estate, "llama", "Meta", "b", 10)
    covers = {"models": "claude", "rows": {"service": "*Bedrock*"}}
    deliver(estate, sold(40, "AWS", "Amazon Bedrock"), covers=covers, **settings).run()
    assert (teams(estate), held(estate)) == (expected, doubts)
    assert estate.sql("select code from delivery_finding where code like 'cover%'") == []


@pytest.mark.parametrize(
    ("billed", "expected", "doubts"), [(40, {"a": 30, "b": 10}, {"cloud/llama": 40}), (31, {"a": 31, "b": 10}, {})]
)
def test_a_cover_is_held_if_it_may_have_taken_the_rows_of_another(estate, billed, expected, doubts):
    call(estate, "claude", "Anthropic", "a", 30)
    call(estate, "llama", "Meta", "b", 10)
    covers = [{"models": name, "rows": {"service": rows}} for name, rows in (("claude", "*Bed*"), ("llama", "*Llama*"))]
    deliver(estate, sold(billed, "AWS", "Amazon Bedrock"), covers=covers).run()
    assert (teams(estate), held(estate)) == (expected, doubts)


@pytest.mark.parametrize(
    ("own", "other", "rows", "expected", "doubts"),
    [
        pytest.param(31, 50, {}, {"a": 30}, {"cloud/claude": 81}, id="a team's own use"),
        pytest.param(31, 50, {"rows": {"sub_account": "AWS"}}, {"a": 31, "b": 50}, {}, id="with rows"),
        pytest.param(20, 16, {}, {"a": 36}, {}, id="both are needed"),
    ],
)
def test_a_cover_without_rows_is_held_if_one_teams_rows_pay_for_it(estate, own, other, rows, expected, doubts):
    call(estate, "claude", "Anthropic", "a", 30)
    theirs = sold(other, "AWS", "Amazon Bedrock", SubAccountId="other", Tags='{"team": "b"}')
    deliver(estate, sold(own, "AWS", "Amazon Bedrock"), theirs, covers={"models": "claude", **rows}).run()
    assert (teams(estate), held(estate)) == (expected, doubts)


@pytest.mark.parametrize(
    ("direct", "settings", "expected", "doubts"),
    [
        pytest.param(0, {}, {"a": 30}, {"cloud/gpt-4o": 30}, id="moved"),
        pytest.param(20, {}, {"a": 30}, {"cloud/gpt-4o": 10, "openai/gpt-4o": 20}, id="balanced"),
        pytest.param(20, {"separate": "all"}, {"a": 20, "tagged": 10}, {}, id="declared"),
        pytest.param(29, {}, {"a": 29, "tagged": 1}, {}, id="the cover agrees"),
    ],
)
def test_a_covered_model_may_be_called_at_another_seller(estate, direct, settings, expected, doubts):
    call(estate, "gpt-4o", "OpenAI", "a", 30 - direct, api_base="https://example.openai.azure.com")
    if direct:
        call(estate, "gpt-4o", "OpenAI", "a", direct, api_base="https://api.openai.com")
    openai(estate, {"gpt-4o, input": direct} if direct else {}, covers={"models": "gpt-4o"})
    deliver(estate, sold(30 - direct, "Microsoft", "Azure OpenAI"), **settings).run()
    assert (teams(estate), held(estate)) == (expected, doubts)


def test_a_second_account_at_the_covers_seller_is_charged_while_the_cover_waits(estate):
    for day in (DAY, NEXT_DAY):
        call(estate, "claude", "Anthropic", "a", 30, day, model="bedrock/claude")
    deliver(estate, sold(30, "AWS", "Amazon Bedrock"), covers={"models": "claude"})
    deliver(estate, sold(5, "AWS", "Amazon Bedrock", day=NEXT_DAY, SubAccountId="own"), name="own").run(DAY, NEXT_DAY)
    assert (teams(estate), held(estate)) == ({"a": 60, "tagged": 5}, {})


def test_rows_that_a_cover_stops_matching_are_held_from_then_on(estate):
    for day in (DAY, NEXT_DAY):
        call(estate, "claude", "Anthropic", "a", 30, day)
    renamed = [sold(cost, "AWS", "Claude (Bedrock Edition)", day=day) for day, cost in {DAY: 5, NEXT_DAY: 30}.items()]
    covers = {"models": "claude", "rows": {"service": "Amazon Bedrock"}}
    deliver(estate, sold(30, "AWS", "Amazon Bedrock"), *renamed, covers=covers).run(DAY, NEXT_DAY)
    assert (teams(estate), held(estate)) == ({"a": 60, "tagged": 5}, {"cloud/claude": 30})


@pytest.mark.parametrize(
    ("mini", "covers", "expected", "doubts"),
    [
        (10.2, {"models": "gpt-4o"}, {"a": 31, "b": 10.2, "__unowned__": 7}, {}),
        (10.2, [], {"a": 31, "b": 10.2, "__unowned__": 7}, {}),
        (500, {"models": "gpt-4o"}, {"a": 31, "b": 10, "__unowned__": 7}, {"openai/small": 500}),
        (12, [{"models": "gpt-4o"}, {"models": "small"}], {"a": 31, "b": 12, "__unowned__": 7}, {}),
        (10, {"models": "gpt-4o", "rows": {"sub_account": "p1"}}, {"a": 38, "b": 10}, {}),
    ],
)
def test_a_line_item_goes_with_the_model_that_it_names(estate, mini, covers, expected, doubts):
    call(estate, "gpt-4o", "OpenAI", "a", 30)
    call(estate, "small", "OpenAI", "b", 10, model="openai/gpt-4o-mini")
    items = {"gpt-4o-2024-08-06, input": 21, "batch api | gpt-4o, output": 10, "gpt-4o-mini-2024-07-18, input": mini}
    openai(estate, items | {"gpt-4o-audio-preview, input": 7}, covers=covers).run()
    assert (teams(estate), held(estate)) == (near(expected), doubts)


@pytest.mark.parametrize(
    ("name", "expected", "doubts"), [("chat", {"a": 44}, {}), ("gpt-4o", {"a": 40}, {"openai/gpt-4o": 44})]
)
def test_only_a_model_under_an_alias_takes_line_items_that_do_not_name_it(estate, name, expected, doubts):
    call(estate, name, "OpenAI", "a", 40)
    openai(estate, {"gpt-4.1, input": 44}, covers={"models": name}).run()
    assert (teams(estate), held(estate)) == (expected, doubts)


def test_an_account_that_two_bills_have_is_charged_once(estate):
    estate.heartbeat()
    deliver(estate, charge(8, tags={"team": "a"}), charge(100, account="other", tags={"team": "b"}), name="payer")
    deliver(estate, charge(7, tags={"team": "a"}), name="member")
    deliver(estate, charge(108, account="", tags={"team": "a"}), name="summary")
    for name, cost in {"org": 1, "other-org": 2, "same-org": 2}.items():
        deliver(estate, charge(cost, account="", tags={"team": "c"}), name=name)
    deliver(estate, charge(16, service="Mail", ProviderName="Post", tags={"team": "d"}), name="same-id")
    deliver(estate, charge(32, tags={"team": "e"}), name="declared", separate="all").run()
    assert teams(estate) == {"a": 8, "b": 100, "c": 3, "d": 16, "e": 32}
    assert estate.sql("select code, subject, amount from delivery_finding order by 1, 2") == [
        ("bills_overlap", "member and payer", 7),
        ("bills_overlap", "other-org and same-org", 2),
        ("bills_overlap", "payer and summary", 108),
    ]


def test_an_account_is_the_same_however_a_bill_spells_it(estate):
    estate.heartbeat()
    for name, accounts in {"one": ["/subscriptions/ab-12", "0123", "10"], "other": ["AB-12", "123", "1"]}.items():
        rows = [charge(5, account=account, tags={"team": team}) for account, team in zip(accounts, "abc", strict=True)]
        deliver(estate, *rows, name=name)
    assert teams(estate.run()) == {"a": 5, "b": 5, "c": 10}
    assert estate.sql("select code, amount from delivery_finding") == [("bills_overlap", 10)]


def test_of_two_bills_the_one_that_covers_is_kept(estate):
    call(estate, "claude", "Anthropic", "a", 30)
    deliver(estate, sold(31, "AWS", "Amazon Bedrock"), name="first")
    deliver(estate, sold(31, "AWS", "Amazon Bedrock"), name="second", covers={"models": "claude"}).run()
    assert teams(estate) == {"a": 31}
    assert estate.sql("select bill, held_cost from bill_totals order by 1") == [("first", 31), ("second", 0)]


def test_an_invoice_that_was_entered_as_an_adjustment_is_charged_once(estate):
    estate.heartbeat()
    rows = f"{DAY},100,a,AWS invoice\n{DAY},5,a,Nimbus support\n{DAY},50,a,Cables\n"
    estate.put("pricing/adjustments.csv", f"date,amount,team,description\n{rows}")
    deliver(estate, sold(101, "Amazon", EC2, "Compute"))
    deliver(estate, sold(50, "Nimbus", "Storage"), name="other").run()
    assert teams(estate) == {"a": 155, "tagged": 50}
    assert estate.one("select subject, amount from delivery_finding") == ("adjustments.csv and cloud", 101)
