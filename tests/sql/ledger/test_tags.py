"""Full cost by dimensions, and the unused capacity in a token's price."""

import json

import pytest

from tests.support.estate import DAY, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

CUSTOMER = {"name": "customer", "label": "customer", "gateway_tag": "customer:", "bill_tag": "Customer"}
M = 1_000_000


def by(estate, *dimensions, where="true"):
    key = " || '/' || ".join(f"tags['{name}']" for name in dimensions)
    query = f"select {key}, sum(cost) as cost from tagged_cost where {where} group by 1 having abs(sum(cost)) > 1e-7"
    return dict(estate.sql(query))


@pytest.mark.settled
def test_a_customer_costs_its_pods_and_its_tokens(estate):
    estate.settings["dimensions"] = ["example.com/product", CUSTOMER]
    estate.serve()
    estate.request(tokens=(9 * M, 0), request_tags=["customer:zeta", "x", "customer:", "customer:acme"])
    estate.request(tokens=(3 * M, 0))
    estate.pod(
        "rank", gpus=1, team="search", labels={"customer": "acme"}, namespace_labels={"example_com_product": "chat"}
    )
    assert by(estate.run(), "customer", where="team = 'search'") == near({"acme": 42, "__none__": 6})
    assert by(estate, "customer", "example.com/product") == near(
        {"acme/chat": 24, "acme/__none__": 18, "__none__/__none__": 6 + 96}
    )
    rows = estate.sql("select coalesce(Tags, AllocatedTags), EffectiveCost from focus where x_Team = 'search'")
    assert sorted((json.loads(tags)["customer"], json.loads(tags)["team"], cost) for tags, cost in rows) == [
        ("__none__", "search", 6),
        ("acme", "search", 18),
        ("acme", "search", 24),
    ]


def test_credits_follow_their_pods_and_spreads_the_base(estate):
    estate.settings["dimensions"] = [CUSTOMER]
    estate.settings["policy"] = {"idle": "proportional", "shared": [{"name": "p", "pods": {"namespace": "system"}}]}
    estate.settings["reservations"] = [{"team": "search", "class": "box", "gpus": 2}]
    estate.settings["models"] = [{"name": "llm", "pods": {"namespace": "serving"}, "requests": {"model_id": "llm-*"}}]
    estate.pod("serving", gpus=1, team="platform", labels={"customer": "host"})
    estate.pod("system", cores=5, team="platform", labels={"customer": "tools"})
    estate.pod("rank", gpus=1, team="search", labels={"customer": "acme"})
    estate.request(tokens=(M, 0), request_tags=["customer:beta"])
    estate.put("pricing/adjustments.csv", f"date,amount,pool\n{DAY},5,all\n")
    # The base is 24 each of a pod, tokens and a reservation. The pool's 12 and 60 of idle are spread over it.
    assert by(estate.run(), "customer") == near({"acme": 48, "beta": 48, "__none__": 48 + 5})
    assert by(estate, "customer", where="cost < 0 and team = 'platform'") == near({"host": -24, "tools": -12})


def test_idle_of_one_resource_follows_the_base_in_that_resource(estate):
    estate.settings |= {"dimensions": [CUSTOMER], "policy": {"idle": "proportional", "idle_scope": "resource"}}
    estate.serve()
    estate.request(tokens=(M, 0), team="a", request_tags=["customer:calls"])
    estate.pod("train", gpus=2, team="a", labels={"customer": "cards"})
    estate.pod("web", cores=5, team="a", labels={"customer": "cores"})
    assert by(estate.run(), "customer", where="kind = 'IdleCharge'") == near({"calls": 8, "cards": 16, "cores": 12})


@pytest.mark.settled
def test_external_spend_by_key_and_user(estate):
    fields = {"key": "key_alias", "user": "user"}
    estate.settings["dimensions"] = [{"name": name, "gateway_field": field} for name, field in fields.items()]
    estate.settings["external_models"] = [{"name": name, "requests": {"model_id": name}} for name in ("api", "free")]
    estate.heartbeat()
    calls = [("api", "bot", M, 6), ("api", "draw", 0, 2), ("api", "bot", M, 0)]
    # So nearly free that FOCUS needs the cost rounded to price × quantity.
    calls += [("free", "bot", 7 * 10**11, 2e-6), ("free", "draw", 3 * 10**11, 4e-6)]
    for model, key, tokens, spend in calls:
        metadata = {"user_api_key_team_alias": "a", "user_api_key_alias": key}
        estate.request(model_id=model, tokens=(tokens, 0), spend=spend, metadata=metadata)
    assert by(estate.run(), "key", where="team = 'a'") == near({"bot": 3.000001, "draw": 1.000002}, 5e-7)
    assert estate.sql("select PricingUnit, ListUnitPrice from focus where ResourceName = 'api' order by 1") == [
        ("1000000 Tokens", 3),
        ("Requests", 1),
    ]
    assert estate.findings("dimension_not_logged") == near({"user": 4}, 1e-5)


def test_the_cheapest_values_of_a_day_become_other_and_addresses_are_masked(estate):
    estate.settings["dimensions"] = [CUSTOMER | {"max_values": 2}]
    estate.serve()
    for customer, tokens in {"big": 12, "joe@example.com": 6, "small": 4, "tiny": 2}.items():
        estate.request(tokens=(tokens * M, 0), request_tags=[f"customer:{customer}"])
    costs = by(estate.run(), "customer", where="team = 'search'")
    [mask] = [value for value in costs if value.startswith("masked-")]
    assert costs == near({"big": 12, mask: 6, "__other__": 6})
    assert estate.findings("dimension_values_capped") == near({"customer": 6})
    assert estate.findings("names_masked") == near({"dimension customer": 6})


def test_external_spend_of_the_other_values_is_one_row_at_one_price(estate):
    estate.settings["dimensions"] = [CUSTOMER | {"max_values": 1}]
    estate.settings["external_models"] = [{"name": "api", "requests": {"model_id": "ext"}}]
    estate.heartbeat()
    for customer, spend in {"big": 20, "small": 6, "tiny": 2}.items():
        estate.request(model_id="ext", tokens=(M, 0), spend=spend, request_tags=[f"customer:{customer}"])
    query = "select Tags ->> 'customer', PricingQuantity, ListUnitPrice from focus where x_Team = 'search' order by 2"
    assert estate.run().sql(query) == [("big", 1, 10), ("__other__", 2, 2)]


def test_a_dimension_named_like_our_own_tags_does_not_replace_them(estate):
    estate.settings |= {"dimensions": ["team"], "teams": {"aliases": {"old": "a"}}}
    estate.pod("train", gpus=1, team="old")
    tags = json.loads(estate.run().one("select AllocatedTags from focus where x_Team = 'a'"))
    assert tags == {"team": "a", "namespace": "train", "dimension:team": "old"}


def test_callers_see_the_unused_part_of_their_tokens(estate):
    estate.serve(DAY, NEXT_DAY)
    estate.settings["models"].append({"name": "legal", "served_by": "llm", "requests": {"model_id": "lora"}})
    estate.dcgm(0.25, pod="serving", step=60)
    estate.request(tokens=(M, 0))
    estate.request(tokens=(M, 0), model_id="lora", day=NEXT_DAY)
    # Of the month's 48, the first day's 18 was unused, and the second day's 24 has no readings.
    estate.run(DAY, NEXT_DAY)
    assert estate.sql("select cost, unused_cost, unmeasured_cost from token_cost") == [near((24, 9, 12), 0.02)] * 2
    assert estate.sql("select unused_cost, unmeasured_cost from model_cost") == [near((9, 12), 0.02)] * 2


def test_a_model_that_is_a_quarter_busy_passes_on_18_unused_in_24(estate):
    estate.serve()
    estate.dcgm(0.25, pod="serving")
    estate.request(tokens=(12 * M, 0))
    assert estate.run().one("select cost, unused_cost from token_cost") == near((24, 18))


def test_unused_cost_stays_with_the_value_whose_pods_left_it(estate):
    """The pods have one name, and so are one workload. Each holds a card for 12."""
    estate.settings["dimensions"] = [CUSTOMER]
    for card, (customer, hours, busy) in enumerate((("acme", (0, 12), 0.25), ("zeta", (12, 24), 1))):
        estate.pod("rank", gpus=1, hours=range(*hours), team="search", labels={"customer": customer})
        estate.dcgm(busy, pod="rank", card=card, hours=hours)
    estate.pod("blind", gpus=1, team="search", labels={"customer": "zeta"})
    query = "select tags['customer'], sum(unused_cost), sum(unmeasured_cost) from tagged_cost where team = 'search'"
    assert estate.run().sql(f"{query} group by 1 order by 1") == [("acme", 9, 0), ("zeta", 0, 24)]
