"""The price of a token from the engines alone."""

import pytest

from tests.support.engines import Engine, M, host, replica
from tests.support.estate import NEXT_DAY, near
from tests.support.slurm import job, use_slurm

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

TOKENS = "select input_tokens, output_tokens from model_cost"
PRICE = "select cost_per_1m_tokens from model_cost"
NINTH = near(24 / 216)


@pytest.mark.parametrize("kind", ["vllm", "sglang", "trtllm", "llamacpp"])
def test_one_gpu_that_served_216m_tokens_costs_0_111_for_1m_and_stays_with_its_owner(estate, kind):
    host(estate)
    Engine(estate, kind=kind).counts(input=6 * M, output=3 * M, cached=0)
    assert estate.run().one(TOKENS) == (144 * M, 72 * M)
    figures = "select cost_per_1m_tokens, loaded_cost_per_1m_tokens, unlogged_cost, tokens_per_gpu_hour from model_cost"
    assert estate.one(figures) == near((24 / 216, 144 / 216, 0, 9 * M))
    assert estate.one("select counted_by, price_basis, weights from model_cost") == ("engine", "measured", "assumed")
    # 144 + 72 × 2.5 = 324M weighted tokens.
    assert estate.one("select input_price_per_1m, output_price_per_1m from model_cost") == near((24 / 324, 60 / 324))
    assert estate.teams() == near({"platform": 24, "__idle__": 120})
    assert estate.sql("select code from findings where subject = 'llm'") == []


def test_names_whose_colon_became_an_underscore(estate):
    host(estate)
    Engine(estate, kind="sglang").counts(input=6 * M, output=3 * M)
    for series in estate.series["c1", "2026-03-02"]:
        series["metric"]["__name__"] = series["metric"]["__name__"].replace(":", "_")
    assert estate.run().one(PRICE) == NINTH


@pytest.mark.parametrize("restart", [0, 10, 10.5, 23.75])
def test_a_restart_loses_no_token_and_counts_none_twice(estate, restart):
    host(estate)
    Engine(estate).counts(input=6 * M, output=3 * M, restart=restart)
    assert estate.run().sql("select distinct input_tokens, output_tokens from model_load") == [(6 * M, 3 * M)]


@pytest.mark.parametrize(
    ("kind", "series"),
    [
        ("vllm", [{"engine": "0"}, {"engine": "1"}]),
        ("sglang", [{"dp_rank": "0"}, {"dp_rank": "1"}]),
        ("sglang", [{"is_streaming": "true"}, {"is_streaming": "false"}]),
        ("sglang", [{"tenant": "a"}, {"tenant": "b"}]),
        ("sglang", [{"dp_rank": rank, "tp_rank": card} for rank in "01" for card in "01"]),
        ("vllm", [{"engine": rank, "job": job} for rank in "01" for job in ("pods", "service")]),
    ],
)
def test_ranks_add_up_and_their_copies_do_not(estate, kind, series):
    host(estate)
    for labels in series:
        Engine(estate, kind=kind, **labels).counts(input=3 * M, output=1_500_000)
    assert estate.run().one(TOKENS) == (144 * M, 72 * M)


def test_a_second_scrape_that_lags_is_no_restart(estate):
    host(estate)
    Engine(estate, job="a").counts(input=6 * M, output=3 * M)
    Engine(estate, job="b").counts(input=6 * M, output=3 * M, start=7 * M - 10)
    for series in estate.series["c1", "2026-03-02"][2:]:
        series["values"] = [[at + 0.2, value] for at, value in series["values"]]
    assert estate.run().one(TOKENS) == (144 * M, 72 * M)


def test_replicas_add_up_and_a_new_pods_first_reading_counts(estate):
    host(estate, "one")
    replica(estate, "two", hours=range(12, 24))
    Engine(estate, "one").counts(input=4 * M, output=2 * M)
    Engine(estate, "two", hours=(12.25, 24)).counts(
        input=[0] * 12 + [4 * M] * 12, output=[0] * 12 + [2 * M] * 12, start=0
    )
    assert estate.run().one(TOKENS) == (144 * M, 72 * M)
    assert estate.one(PRICE) == near(36 / 216)
    assert estate.sql("select replicas, count(*) from model_load group by 1 order by 1") == [(1, 12), (2, 12)]


def test_a_new_pod_that_is_first_scraped_late_shows_no_capacity_by_that(estate):
    host(estate, "old")
    replica(estate, "new", hours=range(7, 24))
    Engine(estate, "old").counts(input=M, output=0, start=0).gauges(waiting=0)
    Engine(estate, "new", hours=(12, 24)).counts(input=[0] * 7 + [M] * 17, output=0, start=0).gauges(waiting=0)
    assert estate.run().one("select input_tokens, capacity_tokens from model_cost") == (41 * M, M)
    assert estate.sql("select kind from waste where kind in ('model_replicas', 'model_without_traffic')") == []


def test_a_restart_in_a_long_gap_leaves_out_its_tokens_with_its_cost(estate):
    host(estate)
    for hours in (0, 6), (16, 24):
        Engine(estate, hours=hours).counts(input=6 * M, output=3 * M, start=100 * M, restart=7)
    assert estate.run().one("select cost_per_1m_tokens, unlogged_cost from model_cost") == (NINTH, 10)


@pytest.mark.parametrize(("second_start", "each"), [(0, 1), (7 * M, 2)])
def test_two_ports_of_a_pod_are_two_engines_if_their_counters_disagree(estate, second_start, each):
    host(estate)
    for port, start in (8000, 7 * M), (8001, second_start):
        Engine(estate, instance=f"192.0.2.1:{port}").counts(input=3 * M * each, output=1_500_000 * each, start=start)
    assert estate.run().one(TOKENS) == (144 * M, 72 * M)


def test_prefill_alone_says_nothing_of_the_hours_in_which_decode_is_not_seen(estate):
    host(estate, "prefill", "decode")
    Engine(estate, "prefill").counts(input=6 * M, output=1000, requests=1000)
    Engine(estate, "decode", hours=(0, 12)).counts(input=6 * M, output=3 * M, requests=1000)
    assert estate.run().one("select cost_per_1m_tokens, unlogged_cost from model_cost") == (near(2 / 9), 24)
    assert "1 of its replicas are missing for 12.0" in estate.one("select message from findings where subject = 'llm'")


def test_no_replica_of_a_classifier_prefills(estate):
    host(estate, "a", "b", "c")
    for pod, written in ("a", 1000), ("b", 2000), ("c", 2000):
        Engine(estate, pod).counts(input=M, output=written, requests=1000)
    assert estate.run().one("select requests, input_tokens, weight_method from model_cost") == (72_000, 72 * M, None)


def test_a_series_that_sglang_shows_only_once_it_has_counted(estate):
    host(estate)
    Engine(estate, kind="sglang").counts(input=6 * M, output=3 * M)
    Engine(estate, kind="sglang", hours=(5.5, 24)).counter("cached", [0] * 5 + [1000] * 19, 0, cache_source="device")
    assert estate.run().one("select cached_tokens from model_cost") == 19_000


@pytest.mark.parametrize("sign", ["requests", "label", "none"])
def test_separate_prefill_and_decode_count_each_token_once(estate, sign):
    host(estate, "prefill", "decode")
    for pod, output, cached in ("prefill", 1000, 2 * M), ("decode", 3 * M, 6 * M):
        engine = Engine(estate, pod, engine_type=pod if sign == "label" else None)
        engine.counts(input=6 * M, output=output, cached=cached, **({"requests": 1000} if sign == "requests" else {}))
    assert estate.run().one(TOKENS) == (144 * M, 72 * M)
    figures = "select cached_tokens, requests, weight_method from model_cost"
    assert estate.one(figures) == (48 * M, 24_000 if sign == "requests" else None, "pod_cost")
    # Each pod costs 24, for 72M output and for 96M uncached input.
    assert estate.one("select measured_output_weight from model_cost") == near(96 / 72)


def test_a_replica_that_gets_only_health_checks_does_not_prefill(estate):
    host(estate, "busy", "spare")
    Engine(estate, "busy").counts(input=6 * M, output=3 * M, cached=M, requests=1000)
    Engine(estate, "spare").counts(input=600, output=60, cached=0, requests=60)
    assert estate.run().one("select input_tokens, cached_tokens from model_cost") == (144_014_400, 24 * M)


def test_llama_cpp_leaves_cached_tokens_out_of_its_prompts(estate):
    host(estate)
    engine = Engine(estate, kind="llamacpp").counts(input=4 * M, output=3 * M)
    figures = "select input_tokens, cached_tokens, requests, price_basis from model_cost"
    assert estate.run().one(figures) == (96 * M, None, None, "upper_bound")
    engine.counts(cached=2 * M)
    assert estate.run().one(figures) == (144 * M, 48 * M, None, "measured")


def test_another_pods_engine_is_not_the_models(estate):
    host(estate)
    estate.pod("trial", gpus=1, team="search")
    Engine(estate).counts(input=6 * M, output=3 * M)
    Engine(estate, "trial", namespace="trial").counts(input=M, output=M)
    Engine(estate, "serving", namespace="elsewhere").counts(input=M, output=M)
    assert estate.run().one(TOKENS) == (144 * M, 72 * M)


@pytest.mark.parametrize("fault", ["no series", "no output", "frozen", "frozen on busy cards", "output frozen"])
def test_a_counter_that_is_missing_or_frozen_gives_unknown_and_a_cure(estate, fault):
    host(estate)
    if fault == "no output":
        Engine(estate).counts(input=6 * M)
    elif fault != "no series":
        Engine(estate).counts(input=6 * M * (fault == "output frozen"), output=0)
    if fault == "frozen":
        Engine(estate).gauges(running=4)
    if fault == "frozen on busy cards":
        estate.dcgm(0.6, pod="serving")
    assert estate.run().one("select input_tokens, output_tokens, cost_per_1m_tokens from model_cost") == (None,) * 3
    assert estate.one("select count(*), count(input_tokens), sum(uncounted_cost) from model_load") == (24, 0, 24)
    assert estate.findings("model_without_tokens") == {"llm": 24}
    assert bool(estate.findings("engine_tokens_unknown")) == (fault != "no series")


def test_a_model_that_nobody_calls_has_zero_tokens(estate):
    host(estate)
    Engine(estate).counts(input=0, output=0).gauges(running=0)
    assert estate.run().one("select input_tokens, cost_per_1m_tokens from model_cost") == (0, None)
    assert estate.sql("select kind, cost from waste") == [("model_without_traffic", 24)]


def test_hours_without_counters_are_in_neither_side_of_the_price(estate):
    host(estate)
    replica(estate, day=NEXT_DAY)
    Engine(estate, hours=(6, 18.5)).counts(input=6 * M, output=3 * M)
    assert estate.run("2026-03-02", NEXT_DAY).one(PRICE) == NINTH
    assert estate.one("select serving_cost, unlogged_cost from model_cost") == near((48, 35.5))


def test_a_gap_within_the_day_is_bridged_and_shows_no_capacity(estate):
    host(estate)
    for hours in (0, 9), (12, 24):
        Engine(estate, hours=hours).counts(input=[M] * 9 + [2 * M, 7 * M, 3 * M] + [M] * 12, output=0, start=0)
        Engine(estate, hours=hours).gauges(waiting=0)
    assert estate.run().sql("select input_tokens from model_load order by hour")[8:13] == [(M,), *[(4 * M,)] * 3, (M,)]
    assert estate.one("select capacity_tokens from model_cost") == M


def test_a_pod_that_may_be_a_worker_is_in_the_price_which_is_then_a_bound(estate):
    host(estate, "llm-0", "llm-0-1")
    Engine(estate, "llm-0").counts(input=6 * M, output=3 * M)
    assert estate.run().one("select cost_per_1m_tokens, price_basis from model_cost") == (near(48 / 216), "upper_bound")
    assert estate.findings("gpus_without_counters") == {"llm": None}


def test_an_unscraped_pod_of_a_deployment_is_left_out(estate):
    estate.settings["models"] = [{"name": "llm", "pods": {"namespace": "serving"}}]
    for pod in "llm-5d8f7c9b4-x2k4z", "llm-5d8f7c9b4-q7wvn":
        replica(estate, pod, controller="llm")
    Engine(estate, "llm-5d8f7c9b4-x2k4z").counts(input=6 * M, output=3 * M)
    assert estate.run().one("select cost_per_1m_tokens, price_basis from model_cost") == (NINTH, "measured")
    assert estate.findings("engine_tokens_unknown") == {"llm": None}


def test_a_model_without_requests_is_not_held_aside_beside_a_gateway(estate):
    host(estate)
    estate.log()
    estate.dcgm(0.6, pod="serving")
    Engine(estate).counts(input=6 * M, output=3 * M)
    assert estate.run().one(PRICE) == NINTH
    assert estate.teams() == near({"platform": 24, "__idle__": 120})


def test_counters_that_are_read_by_default_change_no_charge(estate):
    estate.serve()
    estate.request(tokens=(72 * M, 36 * M), cached=0)
    Engine(estate).counts(input=6 * M, output=3 * M)
    assert estate.run().teams("self_hosted_token_cost") == near({"search": 24})
    assert estate.one("select cost_per_1m_tokens, counted_by from model_cost") == (near(24 / 108), "gateway")
    assert estate.findings("engine_counted_more") == {"llm": None}


@pytest.mark.parametrize(
    ("labels", "is_alone"), [({"slurm_job_id": "7"}, False), ({"instance": "n1.example:8000"}, True)]
)
def test_a_jobs_engine_is_known_by_its_id_or_as_the_only_job_on_its_node(estate, labels, is_alone):
    others = [] if is_alone else [job(8, "physics", (0, 24), "gres/gpu=1")]
    use_slurm(estate, job(7, "serving", (0, 24), "gres/gpu=1"), *others)
    estate.settings["models"] = [{"name": "llm", "pods": {"account": "serving"}}]
    Engine(estate, None, namespace=None, **labels).counts(input=6 * M, output=3 * M)
    assert estate.run().one(PRICE) == NINTH
