"""Load, latency, the price at capacity and the weight of an output token."""

import csv
from pathlib import Path

import pytest

from tests.support.engines import Engine, M, host, replica, worked_day
from tests.support.estate import DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

TARGET = {"ttft_ms": 1000, "tpot_ms": 75}
AT_CAPACITY = "select cost_per_1m_at_capacity, capacity_basis from model_cost"
WEIGHT = "select measured_output_weight from model_cost"


@pytest.mark.parametrize("target", [TARGET, {}])
def test_it_costs_0_6_for_1m_and_0_25_at_capacity(estate, target):
    host(estate, target=target)
    worked_day(estate)
    assert estate.run().one("select cost_per_1m_tokens from model_cost") == near(0.6)
    assert estate.one(AT_CAPACITY) == (near(0.25), "measured")
    shown = "select hour(capacity_hour), capacity_tokens, missed_tokens, capacity_output_share from model_cost"
    assert estate.one(shown) == (20, 4 * M, 6 * M, 0.25)
    hours = estate.sql("select meets_target, replicas_needed from model_load order by hour")
    assert hours == [(True if target else None, 1)] * 22 + [(False if target else None, 2)] * 2


def test_an_hour_has_its_counts_gauges_and_percentiles(estate):
    host(estate, target=TARGET)
    worked_day(estate)
    columns = "replicas, gpu_hours, cost, requests, input_tokens, cached_tokens, output_tokens, mean_running, "
    columns += "mean_waiting, kv_cache_use, ttft_p95_ms, tpot_p95_ms, hour_of_week"
    # The 950th of 1,000 is the 50th of the 100 between 1 and 2.5 s. All gaps lie between 25 and 50 ms.
    expected = (1, 1, 1, 6000, 4_500_000, 0, 1_500_000, 3, 9, 0.25, 1750, 48.75, 22)
    assert estate.run().one(f"select {columns} from model_load where hour(hour) = 22") == near(expected)


def test_it_is_an_upper_bound_unless_a_busier_hour_missed(estate):
    host(estate, target={"ttft_ms": 2500})
    worked_day(estate)
    assert estate.run().one(AT_CAPACITY) == (near(1 / 6), "upper_bound")


@pytest.mark.parametrize(
    ("target", "seconds", "is_met"),
    [
        (900, {0.8: 100}, False),
        (900, {0.7: 100}, True),
        (1000, {0.8: 95, 3: 5}, True),
        (1000, {0.8: 94, 3: 6}, False),
        (1000, {0.2: 20}, True),
        (1000, {0.2: 19}, None),
        (50, {0.01: 100}, None),
    ],
)
def test_a_target_is_judged_by_the_bucket_below_it_and_on_20_requests(estate, target, seconds, is_met):
    host(estate, target={"ttft_ms": target})
    Engine(estate).counts(input=M, output=M).latency("ttft", seconds)
    assert estate.run().sql("select distinct meets_target from model_load") == [(is_met,)]
    assert estate.one("select cost_per_1m_at_capacity from model_cost") == (0.5 if is_met else None)
    assert bool(estate.findings("target_not_judged")) == (is_met is None)


def test_few_requests_give_no_percentile_however_many_tokens_they_have(estate):
    host(estate, target=TARGET)
    Engine(estate).counts(input=M, output=M).latency("ttft", {0.2: 3}).latency("tpot", {0.02: 5000})
    assert estate.run().sql("select distinct ttft_p95_ms, tpot_p95_ms, meets_target from model_load") == [(None,) * 3]


def test_a_histogram_that_overtakes_its_old_count_after_a_restart(estate):
    host(estate, target={"ttft_ms": 1000})
    engine = Engine(estate).counts(input=M, output=M, restart=1)
    engine.latency("ttft", [{0.2: 100}, {0.2: 200, 3: 10}, *[{0.2: 100}] * 22], start=0, restart=1)
    assert estate.run().sql("select distinct meets_target from model_load") == [(True,)]


def test_capacity_is_one_replicas_and_each_size_has_its_own(estate):
    host(estate, "busy", "quiet")
    replica(estate, "large", gpus=2)
    for pod, tokens in ("busy", 4 * M), ("quiet", M), ("large", 12 * M):
        Engine(estate, pod).counts(input=tokens // 2, output=tokens // 2).gauges(waiting=0)
    # Four cards cost 4 an hour, and could serve 4 + 4 + 12M.
    assert estate.run().one(AT_CAPACITY) == (near(4 / 20), "upper_bound")


def test_a_model_with_only_a_gateway_has_its_hours_too(estate):
    estate.serve()
    estate.pod("router", namespace="serving", cores=5)
    estate.request(tokens=(1000, 10), cached=400, hour=9)
    rows = estate.run().sql(
        "select cost, requests, input_tokens, cached_tokens, replicas from model_load order by hour"
    )
    assert rows == [(1.5, 0, 0, 0, None)] * 9 + [(1.5, 1, 1000, 400, None)] + [(1.5, 0, 0, 0, None)] * 14


def test_scaling_to_the_replicas_needed_would_free_the_others(estate):
    host(estate, "a", "b", "c")
    for pod in "abc":
        Engine(estate, pod).counts(input=[M] * 20 + [4 * M] * 4, output=0, start=0).gauges(waiting=0)
    needed = estate.run().sql("select replicas_needed, count(*) from model_load group by 1 order by 1")
    assert needed == [(1, 20), (3, 4)]
    freed = "select sum(gpu_hours), sum(cost) from waste where kind = 'model_replicas'"
    assert estate.one(freed) == near((40, 40), within=1e-4)


def test_an_hour_with_more_output_needs_more_than_its_tokens_suggest(estate):
    host(estate, "a", "b")
    for pod in "ab":
        Engine(estate, pod).counts(input=[9 * M] + [M] * 23, output=M).gauges(waiting=0)
    assert estate.run().sql("select distinct replicas_needed from model_load") == [(2,)]


@pytest.mark.parametrize(
    ("peak_of_b", "cache", "owner", "is_advised"),
    [(20, 0.1, "platform", True), (10, 0.1, "platform", False), (20, 0.6, "platform", False), (20, 0.1, "x", False)],
)
def test_two_small_models_of_a_team_could_share_a_card(estate, peak_of_b, cache, owner, is_advised):
    estate.settings["teams"] = {"rules": [{"team": owner, "workload": "b"}]}
    estate.settings["models"] = [{"name": name, "pods": {"workload": name}} for name in "ab"]
    for name, peak in ("a", 10), ("b", peak_of_b):
        replica(estate, name)
        engine = Engine(estate, name).counts(
            input=[9 * M if hour == peak else M for hour in range(24)], output=0, start=0
        )
        # A request runs in half the samples of its busiest hour.
        engine.gauges(waiting=0, kv=cache).series("running", lambda hour: int(hour % 1 < 0.49))
    advice = estate.run().sql("select workload, gpu_hours, cost from waste where kind = 'model_shared_card'")
    assert advice == [("a", 24, 24)] * is_advised


def busy_hour(estate):
    def once(amount):
        return [0] * 12 + [amount] + [0] * 11

    engine = Engine(estate).counts(input=once(8 * M), cached=once(2 * M), output=once(3 * M))
    engine.counts(prefill=once(600), decode=once(48_000)).gauges(running=once(13))


def test_the_weight_is_11_85_and_changes_no_charge_unless_it_is_chosen(estate):
    estate.serve()
    busy_hour(estate)
    estate.request(tokens=(8 * M, 0), cached=2 * M)
    estate.request(tokens=(0, 3 * M), team="support")
    assert estate.run().one(WEIGHT) == near(160 / 13.5)
    assert estate.teams("self_hosted_token_cost") == near({"search": 24 * 6.2 / 13.7, "support": 24 * 7.5 / 13.7})
    assert estate.one("select weights, cache_saving from model_cost") == ("assumed", near(24 / 13.7 * 2 * 0.9))

    estate.settings["models"][0]["weights"] = "measured"
    output = 3 * 160 / 13.5
    charged = estate.run().teams("self_hosted_token_cost")
    assert charged == near({"search": 24 * 6.2 / (6.2 + output), "support": 24 * output / (6.2 + output)}, 1e-5)
    assert estate.one("select weights, cache_saving from model_cost") == ("measured", near(43.2 / (6.2 + output)))
    assert estate.sql("select distinct weights from token_cost") == [("measured",)]


def test_tags_and_adapters_follow_the_measured_weight(estate):
    estate.serve(weights="measured")
    estate.settings["models"].append({"name": "tuned", "served_by": "llm", "requests": {"model_id": "tuned"}})
    estate.settings["dimensions"] = [{"name": "product", "gateway_tag": "p:"}]
    busy_hour(estate)
    estate.request(tokens=(160 * M, 0), model_id="tuned", request_tags=["p:reads"])
    estate.request(tokens=(0, 13_500_000), model_id="tuned", request_tags=["p:writes"])
    by_tag = "select tags['product'], sum(cost) from tagged_cost where team = 'search' group by 1"
    assert dict(estate.run().sql(by_tag)) == near({"reads": 12, "writes": 12}, 1e-5)


@pytest.mark.parametrize(
    ("weights", "said"), [("measured", "assumed"), ({"output": 2.5}, "set"), ({"cached": 0}, "assumed")]
)
def test_weights_that_were_not_measured_say_so(estate, weights, said):
    estate.serve(weights=weights)
    estate.request(tokens=(M, M), cached=0)
    assert estate.run().one("select weights, output_weight, measured_output_weight from model_cost") == (
        said,
        2.5,
        None,
    )
    assert bool(estate.findings("weight_not_measured")) == (weights == "measured")


@pytest.mark.parametrize(("prefix", "mixed", "weight"), [("", 0, 8), ("forward_", 0, 8), ("", 1000, None)])
def test_an_engines_own_gpu_time_gives_the_weight(estate, prefix, mixed, weight):
    host(estate)
    engine = Engine(estate, kind="sglang").counts(input=6 * M, output=3 * M)
    for card in "01":
        for category, seconds in {"extend": 600, "decode": 2400, "idle": 500, "mixed": mixed}.items():
            engine.counter("gpu", seconds, category=prefix + category, tp_rank=card)
    assert estate.run().one(WEIGHT) == weight


@pytest.mark.parametrize(
    ("concurrency", "arrivals", "truth", "least", "most"),
    [
        (1, "steady", 8.1, 0.8, 0.9),
        (4, "steady", 4.7, 1, 1.8),
        (8, "steady", 4.4, 0.9, 1.8),
        (8, "burst", 3.8, 0.3, 0.45),
    ],
)
def test_the_weight_on_runs_of_a_real_engine(estate, concurrency, arrivals, truth, least, most):
    """Each model is two runs of llama.cpp on a CPU, scaled to fill every hour. The truth is a fit of its CPU time."""
    with Path(__file__).with_name("split_runs.csv").open() as file:
        runs = [
            one for one in csv.DictReader(file) if (one["concurrency"], one["arrivals"]) == (str(concurrency), arrivals)
        ]
    sizes = sorted({one["mean_output"] for one in runs})
    estate.settings["models"] = [{"name": size, "pods": {"workload": f"m{size}"}} for size in sizes]
    for size in sizes:
        total = {key: sum(float(one[key]) for one in runs if one["mean_output"] == size) for key in list(runs[0])[3:]}
        columns = {
            "input": "input_tokens",
            "output": "output_tokens",
            "prefill": "prefill_sum_s",
            "decode": "decode_sum_s",
        }
        counts = {name: round(total[column] * 3600 / total["busy_s"]) for name, column in columns.items()}
        replica(estate, f"m{size}")
        Engine(estate, f"m{size}", "llamacpp").counts(**counts).gauges(running=concurrency)
    weights = [weight / truth for (weight,) in estate.run(DAY).sql(WEIGHT)]
    assert len(weights) == 3
    assert least <= min(weights) <= max(weights) <= most
