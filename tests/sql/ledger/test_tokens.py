"""Which requests count, whose they are, and what they cost."""

import pytest

from finops.common.errors import ConfigError
from tests.support.estate import DAY, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

M = 1_000_000
EXTERNAL = {"name": "api", "vendor": "Vendor", "requests": {"model_id": "ext"}}


def test_serving_cost_passes_to_callers_by_weighted_tokens(estate):
    estate.serve()
    estate.request(team="search", tokens=(11 * M, 0), cached=10 * M)
    estate.request(team="support", tokens=(5 * M, 2 * M))
    estate.run()
    assert estate.teams() == near({"search": 4, "support": 20, "__idle__": 120})
    assert estate.teams("serving_offset") == near({"platform": -24})
    columns = "cost_per_1m_tokens, cost_per_request, input_price_per_1m, cached_price_per_1m, output_price_per_1m"
    assert estate.one(f"select {columns}, unsold_cost from model_cost") == near((24 / 18, 12, 2, 0.2, 5, 0))
    assert estate.one("select loaded_cost_per_1m_tokens from model_cost") == near(144 / 18)
    assert dict(estate.sql("select team, cost_per_1m_tokens from team_unit_cost")) == near(
        {"search": 4 / 11, "support": 20 / 7}
    )


def test_the_rate_is_monthly_and_owners_are_credited_by_their_part(estate):
    estate.serve(DAY, NEXT_DAY)
    estate.pod("replica", namespace="serving", gpus=2, team="search", day=NEXT_DAY)
    estate.request(team="quiet", tokens=(1 * M, 0))
    estate.request(team="busy", tokens=(95 * M, 0), day=NEXT_DAY)
    estate.run(DAY, NEXT_DAY)
    assert estate.teams("self_hosted_token_cost") == near({"quiet": 1, "busy": 95})
    assert estate.teams("serving_offset", f"day = '{DAY}'") == near({"platform": -0.5, "search": -0.5})


def test_only_successes_that_reached_a_model_count(estate):
    estate.serve()
    estate.request()
    estate.request(status=None)
    estate.request(status="failure", spend=9)
    estate.request(cache_hit="True")
    estate.request(team_id="litellm-internal-health-check")
    assert estate.run().one("select requests, input_tokens from token_cost") == (2, 2000)
    tally = dict(estate.sql("select outcome, requests from gateway_requests"))
    assert tally == {"counted": 2, "failed": 1, "cache_hit": 1, "health_check": 1}


def test_copies_share_gateway_id_and_start(estate):
    estate.serve()
    estate.request(request_id="same", status="failure")
    estate.request(request_id="same")
    estate.request(request_id="same")
    estate.request(request_id="same", hour=13)
    estate.request(request_id="same", gateway="g2")
    estate.request(request_id=None, hour=1)
    estate.request(request_id=None, hour=1)
    assert estate.run().one("select requests from token_cost") == 5


def test_a_request_belongs_to_the_day_it_started_whichever_file_holds_it(estate):
    estate.serve(DAY, NEXT_DAY)
    estate.request(startTime=f"{DAY}T23:59:59.999999Z", tokens=(1, 0), day=NEXT_DAY)
    estate.request(startTime=f"{NEXT_DAY}T01:30:00+02:00", tokens=(10, 0), day=NEXT_DAY)
    estate.request(startTime=f"{NEXT_DAY} 00:00:00", tokens=(100, 0))
    assert dict(estate.run(DAY, NEXT_DAY).sql("select day, input_tokens from token_cost")) == {DAY: 11, NEXT_DAY: 100}


def test_the_team_comes_from_a_rule_then_the_alias_then_the_id(estate):
    estate.serve()
    estate.settings["teams"] = {
        "aliases": {"old": "new"},
        "rules": [
            {"team": "by-id", "gateway_team": "id-one", "book_to": {"cluster": "c1", "namespace": "app"}},
            {"team": "by-alias", "gateway_team": "sk-analytics-tea?"},
            {"team": "by-tag", "gateway_tag": "project:rag"},
        ],
    }
    for team in ("one", "sk-analytics-team", " Old ", None):
        estate.request(team=team)
    estate.request(team=None, team_id="T-4")
    estate.request(request_tags=["User-Agent: x", "project:rag"])
    booked = estate.run().sql("select team, cluster, namespace, self_hosted_token_cost from namespace_cost")
    assert {row[:3] for row in booked if row[3]} == {("by-id", "c1", "app")} | {
        (team, "__none__", "__none__") for team in ("by-alias", "new", "__unowned__", "t-4", "by-tag")
    }
    assert estate.one("select namespace from namespace_cost where serving_offset < 0") == "serving"


@pytest.mark.parametrize("host", ["llm.serving", "llm.serving:8000"])
def test_the_first_model_whose_keys_all_match_wins(estate, host):
    estate.serve(requests={"api_base_host": host, "model": "vendor/*"})
    estate.settings["external_models"] = [EXTERNAL | {"requests": {"model": "*"}}]
    estate.request(model_id="", model="vendor/llm", model_group="api")
    estate.request(model="other", spend=2)
    assert dict(estate.run().sql("select model, cost from token_cost")) == near({"llm": 24, "api": 1})


def test_a_set_price_leaves_the_difference_with_the_owners(estate):
    estate.serve(price_per_1m_weighted_tokens=2)
    estate.request(tokens=(3 * M, 0))
    assert estate.run().teams() == near({"search": 6, "platform": 18, "__idle__": 120})
    assert estate.one("select unsold_cost, cost_per_1m_tokens, input_price_per_1m from model_cost") == (18, 8, 2)


def test_a_model_without_tokens_stays_with_its_owners(estate):
    estate.serve()
    estate.log()
    assert estate.run().teams() == near({"platform": 24, "__idle__": 120})
    assert estate.findings("model_without_tokens") == near({"llm": 24})
    assert estate.one("select serving_cost, cost_per_1m_tokens from model_cost") == (24, None)


def test_the_loaded_price_takes_only_the_clusters_in_which_the_model_runs(estate):
    for cluster in ("c2", "c3"):
        estate.add_cluster(cluster)
        estate.nodes.append(f"{cluster},n1,box,lab,2026-01-01,,,")
    estate.settings["policy"] = {"shared": [{"name": "p", "pods": {"namespace": "system"}}]}
    estate.serve()
    estate.pod("serving", gpus=1, team="platform", cluster="c2")
    estate.pod("train", gpus=2, team="a", cluster="c2")
    for cluster in ("c2", "c3"):
        estate.pod("system", cores=5, team="ops", cluster=cluster)
    estate.request(tokens=(M, 0))
    # The model bears all of c1, a third of c2 and nothing of c3.
    assert estate.run().one("select loaded_cost_per_1m_tokens from model_cost") == near(144 + 48)


def test_unknown_costs_are_null_and_stay_out_of_unit_costs(estate):
    estate.serve()
    ghost = {"name": "ghost", "pods": {"namespace": "none"}, "requests": {"model_id": "ghost"}}
    estate.settings["models"].append(ghost | {"price_per_1m_weighted_tokens": 5})
    estate.settings["external_models"] = [EXTERNAL]
    for model_id, spend in {"llm-1": 0, "ghost": 0, "ext": 0, "mystery": 3}.items():
        estate.request(model_id=model_id, tokens=(M, 0), spend=spend)
    costs = dict(estate.run().sql("select model, cost from token_cost"))
    assert costs == {"llm": 24, "ghost": None, "api": None, "__unmapped__": None}
    assert estate.one("select unpriced_tokens, cost_per_1m_tokens from team_unit_cost") == (3 * M, 24)
    assert estate.one("select hosting, serving_cost from model_cost where model = '__unmapped__'") == ("unknown", None)
    errors = dict(estate.sql("select code, amount from findings where severity = 'error'"))
    assert errors == {"unmapped_model": 1.5, "model_without_pods": None, "external_spend_missing": None}


def test_external_spend_is_converted_at_the_days_rate(estate):
    estate.heartbeat(DAY, NEXT_DAY)
    estate.hardware["exchange_rates"]["USD"] = [{"from": DAY, "value": 0.5}, {"from": NEXT_DAY, "value": 0.25}]
    estate.settings["external_models"] = [EXTERNAL]
    estate.request(model_id="ext", spend=8, tokens=(M, 0))
    estate.request(model_id="ext", spend=8, tokens=(2 * M, M), day=NEXT_DAY)
    estate.request(model_id="ext", spend=0.4, tokens=(0, 0), team="images", day=NEXT_DAY)
    assert estate.run(DAY, NEXT_DAY).teams("external_token_cost") == near({"search": 6, "images": 0.1})
    assert estate.one("select cost_per_1m_tokens, loaded_cost_per_1m_tokens from model_cost") == near(
        (6.1 / 4, 6.1 / 4)
    )
    assert estate.one("select bool_and(is_estimated) from token_cost") is True


def test_vendor_prices_stand_in_for_missing_spend(estate):
    estate.heartbeat()
    estate.settings["external_models"] = [EXTERNAL | {"prices_per_1m": {"input": 2, "cached": 1, "output": 10}}]
    estate.request(model_id="ext", tokens=(3 * M, M), cached=M, spend=None)
    estate.request(model_id="ext", tokens=(M, M), spend=1)
    assert estate.run().teams("external_token_cost") == near({"search": (4 + 1 + 10 + 1) * 0.5})


@pytest.mark.parametrize("prices", [{}, {"prices_per_1m": {"input": 2, "output": 10}}])
def test_a_vendors_rejection_is_free_unless_it_has_spend(estate, prices):
    estate.heartbeat()
    estate.settings["external_models"] = [EXTERNAL | prices]
    for spend in (0, 6):
        rejected = {"status": "failure", "error_information": {"error_code": "400"}}
        estate.request(model_id="ext", tokens=(M, M), spend=spend, **rejected)
    assert estate.run().teams("external_token_cost") == near({"search": 6 * 0.5})
    assert estate.findings("spend_not_charged") == {}


def test_spend_without_an_exchange_rate_is_refused(estate):
    estate.heartbeat()
    estate.settings["external_models"] = [EXTERNAL | {"currency": "CHF"}]
    estate.request(model_id="ext", spend=1)
    with pytest.raises(ConfigError, match="exchange_rates has no CHF, which the external model api needs"):
        estate.run()


def test_a_row_that_lost_its_model_id_falls_back_to_the_host(estate):
    estate.serve(requests=[{"model_id": "llm-1"}, {"api_base_host": "llm.serving"}])
    estate.request(api_base="")
    estate.request(model_id="")
    assert estate.run().one("select model, requests from token_cost") == ("llm", 2)


def test_tags_that_are_plain_text_or_empty(estate):
    estate.serve()
    estate.settings["teams"] = {"rules": [{"team": "tagged", "gateway_tag": "batch"}]}
    for tags in ("", "prod, batch", "me@example.com, batch"):
        estate.request(request_tags=tags)
    assert estate.run().sql("select team, requests from token_cost order by 1") == [("search", 1), ("tagged", 2)]


@pytest.mark.published
def test_a_price_too_large_for_its_column_is_capped_or_unknown(estate):
    estate.settings |= {"currency": "IDR", "external_models": [EXTERNAL]}
    estate.hardware["exchange_rates"]["USD"] = 16_000
    estate.hardware["classes"]["box"]["capex"] = {"all": 144e6 * 3650}
    estate.serve()
    estate.request(tokens=(25, 0))
    estate.request(tokens=(1, 0), model_id="ext", spend=100, team="b")
    # An output token may cost 900,000, so an input token 360,000.
    assert estate.run().teams() == near({"search": 9e6, "__unobserved__": 15e6, "b": 1.6e6, "__idle__": 120e6})
    assert estate.findings("token_price_capped") == near({"llm": 15e6}, 0.01)
    costs = estate.sql("select cost_per_1m_tokens, loaded_cost_per_1m_tokens from model_cost order by model")
    assert costs == [(None, None), near((24e6 / 25 * M, None), 0.01)]


def test_one_name_in_two_unicode_forms_is_one_team(estate):
    composed, decomposed = "caf\u00e9", "cafe\u0301"
    estate.serve()
    estate.settings["teams"] = {
        "directory": {decomposed: {"cost_centre": "CC-1"}},
        "rules": [{"team": composed, "gateway_team": f"{decomposed} 2"}],
    }
    for team in (composed, decomposed.upper(), f"{composed} 2"):
        estate.request(team=team)
    assert estate.run().sql("select team, cost_centre from team_cost where total_cost = 24") == [(composed, "CC-1")]
