"""The serving cost of days whose callers are not all known. The model costs 24 a day."""

import pytest

from tests.sources.test_record_outcomes import EXTERNAL
from tests.sql.facts.test_engines import count
from tests.support.estate import DAY, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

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


def test_the_tokens_of_a_day_on_which_no_pod_was_seen_do_not_lower_the_cost_per_token(estate):
    estate.serve(DAY)
    estate.heartbeat(NEXT_DAY)
    for day in (DAY, NEXT_DAY):
        estate.request(tokens=(12 * M, 0), day=day)
    columns = "cost_per_1m_tokens, cost_per_request, tokens_per_gpu_hour"
    assert estate.run(DAY, NEXT_DAY).one(f"select {columns} from model_cost") == near((24 / 12, 24, 12 * M / 24))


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


@pytest.mark.parametrize(
    ("other_tokens", "charged"), [(M, {"search": 24, "__unobserved__": 24}), (0, {"__unobserved__": 48})]
)
def test_a_day_on_which_no_request_has_counts_is_held_aside(estate, other_tokens, charged):
    estate.serve(DAY, NEXT_DAY)
    estate.request(tokens=(other_tokens, 0))
    estate.request(tokens=(0, 0), team="support", day=NEXT_DAY)
    assert estate.run(DAY, NEXT_DAY).teams() == near(charged | {"__idle__": 240})
    assert estate.findings("tokens_look_lost") == {"llm": charged["__unobserved__"]}


def test_an_adapter_without_counts_takes_the_mean_of_its_pods(estate):
    estate.serve()
    estate.settings["models"].append({"name": "tuned", "served_by": "llm", "requests": {"model_id": "tuned"}})
    for model_id, tokens in [("llm-1", M), ("llm-1", 3 * M), ("tuned", 0)]:
        estate.request(model_id=model_id, tokens=(tokens, 0))
    assert estate.run().teams() == near({"search": 16, "__unobserved__": 8, "__idle__": 120})


@pytest.mark.settled
def test_all_gaps_in_one_month_with_dimensions(estate):
    days = ["2026-02-27", *(f"2026-03-0{number}" for number in range(2, 7))]
    earlier, mixed, missing, uncounted, bypassed, half_counted = days
    estate.settings |= {"dimensions": [{"name": "app", "gateway_tag": "app:"}], "external_models": [EXTERNAL]}
    estate.serve(*days, engine_metrics=True)
    estate.heartbeat(*days)

    def call(day, team, app, tokens=(750_000, 100_000), **fields):
        estate.request(day=day, team=team, request_tags=[f"app:{app}"], tokens=tokens, cached=0, **fields)

    # Each call weighs 1M, and the three days that are known have 8M for 72.
    for day in (mixed, uncounted, bypassed, half_counted):
        call(day, "c", "web", model_id="ext", spend=20)
    call(mixed, "c", "web", (375_000, 50_000), model_id="ext", status="failure")
    call(mixed, "a", "web")
    call(mixed, "a", "batch", status="failure")
    call(mixed, "b", "web", status="Listo")
    count(estate, "engine", 3 * 750_000, 3 * 100_000, day=mixed)
    call(uncounted, "b", "web", (0, 0))
    call(bypassed, "a", "web")
    count(estate, "engine", 2 * 750_000, 2 * 100_000, day=bypassed)
    count(estate, "engine", 750_000, 100_000, day=missing)
    call(half_counted, "a", "web")
    call(half_counted, "a", "batch", status="failure")
    call(half_counted, "b", "web", (0, 0))
    estate.run(*days, allow_gaps=True)
    charged = {"a": 45, "b": 9, "c": 40, "__unowned__": 9, "__unobserved__": 48 + 9, "__idle__": 600}
    assert estate.teams(where=f"day > '{earlier}'") == near(charged)
    tagged = "select tags['app'], sum(cost) from tagged_cost where team in ('a', 'b') group by 1"
    assert dict(estate.sql(tagged)) == near({"web": 36, "batch": 18})
    assert estate.findings("gateway_bypassed") == near({"llm": 9})
    assert estate.findings("spend_not_charged") == near({"g1/failed/api": 5})
    # The 25 days to come cost the mean of the days on which a team's requests are known.
    assert estate.one("select forecast from budget_status where team = 'c'") == near(40 + 25 * 10)
    assert estate.one("select forecast from budget_status where team = 'a'") == near(45 + 25 * 15)
