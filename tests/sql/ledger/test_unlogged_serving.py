"""The serving cost of days whose callers are not all known. The model costs 24 a day."""

import pytest

from tests.support.estate import DAY, NEXT_DAY, near

pytestmark = pytest.mark.on_demand

M = 1_000_000
THIRD_DAY = "2026-03-04"


@pytest.mark.settled
def test_a_day_without_logs_is_held_aside_and_a_quiet_day_is_not(estate):
    estate.settings |= {"policy": {"idle": "proportional"}, "dimensions": ["product"]}
    estate.serve(DAY, THIRD_DAY)
    estate.pod("serving", gpus=1, team="ops", day=NEXT_DAY, labels={"product": "chat"})
    estate.request(tokens=(12 * M, 0))
    estate.log(THIRD_DAY)
    estate.put("pricing/adjustments.csv", f"date,amount,pool,part\n{DAY},36,as_charged,depreciation\n")
    estate.run(DAY, NEXT_DAY, THIRD_DAY)
    # The owners have no base, so the caller takes all idle cost. The true-up is a twelfth of what each bore.
    assert estate.teams() == near({"search": 48 + 360 + 34, "__unobserved__": 24 + 2})
    assert estate.teams("serving_offset") == near({"platform": -48, "ops": -24, "__unobserved__": 24})
    assert estate.one("select sum(cost) from tagged_cost where tags['product'] = 'chat'") == 0
    assert estate.findings("serving_cost_unlogged") == near({"llm": 24})
    columns = "serving_cost, unlogged_cost, unsold_cost, cost_per_1m_tokens, loaded_cost_per_1m_tokens"
    assert estate.one(f"select {columns}, tokens_per_gpu_hour from model_cost") == near((72, 24, 0, 4, 24, M / 4))


def test_one_gateway_of_several_is_missing(estate):
    estate.serve(DAY, NEXT_DAY)
    estate.request(tokens=(M, 0))
    estate.request(tokens=(M, 0), day=NEXT_DAY)
    estate.request(tokens=(M, 0), team="support", gateway="g2")
    estate.run(DAY, NEXT_DAY)
    assert estate.teams() == near({"search": 16, "support": 8, "__unobserved__": 24, "__idle__": 240})
    assert estate.one("select cost_per_1m_tokens from model_cost") == 12


def test_the_missing_log_of_a_gateway_that_never_carries_the_model_withholds_nothing(estate):
    estate.serve(DAY, NEXT_DAY)
    estate.settings["external_models"] = [{"name": "api", "requests": {"model_id": "ext"}}]
    estate.request()
    estate.request(day=NEXT_DAY)
    estate.request(gateway="g2", model_id="ext", spend=2)
    assert estate.run(DAY, NEXT_DAY).teams() == near({"search": 49, "__idle__": 240})
    assert estate.findings("gateway_logs_missing") == {"g2": None}


def test_under_a_set_price_only_what_the_known_callers_leave_is_held_aside(estate):
    estate.serve(DAY, price_per_1m_weighted_tokens=2)
    estate.pod("serving", gpus=1, team="ops", day=NEXT_DAY)
    estate.request(tokens=(3 * M, 0), day=NEXT_DAY)
    estate.request(tokens=(12 * M, 0), gateway="g2")
    estate.log(DAY)
    assert estate.run(DAY, NEXT_DAY).teams() == near({"search": 30, "__unobserved__": 18, "__idle__": 240})


def test_owners_who_pay_need_no_log(estate):
    estate.serve(DAY, NEXT_DAY, charge="owners")
    estate.request()
    assert estate.run(DAY, NEXT_DAY).teams() == near({"platform": 48, "__idle__": 240})
    assert estate.findings("serving_cost_unlogged") == {}


def test_no_log_is_awaited_before_the_gateway_is_in_use(estate):
    estate.serve(DAY, NEXT_DAY)
    estate.request(day=NEXT_DAY)
    estate.settings["gateways"][0]["from"] = NEXT_DAY
    assert estate.run(DAY, NEXT_DAY).teams() == near({"platform": 24, "search": 24, "__idle__": 240})


@pytest.mark.parametrize(("activity", "held"), [(0.6, 24), (0.05, 0)])
def test_a_busy_day_without_tokens_is_held_aside(estate, activity, held):
    estate.serve(DAY, NEXT_DAY)
    estate.request()
    estate.log(NEXT_DAY)
    estate.dcgm(activity, pod="serving", day=NEXT_DAY, step=120)
    aside = {"__unobserved__": held} if held else {}
    assert estate.run(DAY, NEXT_DAY).teams() == near({"search": 48 - held, "__idle__": 240} | aside)
    assert estate.findings("tokens_look_lost") == ({"llm": held} if held else {})
