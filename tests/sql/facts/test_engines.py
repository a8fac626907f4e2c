"""The gateways' logs against the engines' own counters."""

import pytest

from tests.support.estate import near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

M = 1_000_000


def count(estate, pod, prompt, generation, cached=0, **when):
    for name, tokens in {
        "prompt_tokens": prompt,
        "generation_tokens": generation,
        "prompt_tokens_cached": cached,
    }.items():
        labels = {"model_name": "llm", "pod": pod}
        estate.metric(
            f"vllm:{name}_total", labels, lambda second, tokens=tokens: tokens * (second > 0), step=3600, **when
        )


def serve_and_log(estate):
    """The gateway logs 3M weighted tokens for a model that costs 24."""
    estate.serve(engine_metrics=True)
    estate.request(tokens=(2 * M, 400_000), cached=0)


@pytest.mark.parametrize(
    ("engines", "unowned"),
    [
        ({"prefill": (2 * M, 1), "decode": (2 * M, 400_000)}, 0),
        ({"both in one series": (4 * M, 400_001)}, 0),
        ({"one series, and requests that span midnight": (4 * M + 2000, 400_400)}, 0),
        ({"n=4, with prefix caching": (8 * M, 402_000, 6 * M)}, 0),
        ({"n=4, without it": (8 * M, 400_000)}, 0),
        ({"n=2 on a few requests": (2 * M + 20_000, 400_000, 20_000)}, 0),
        ({"other calls, few and alike": (2 * M + 10_000, 402_000)}, 24 * 0.015 / 3.015),
        ({"other calls, with short answers": (5 * M, 402_000)}, 24 * 3.005 / 6.005),
        ({"one": (2 * M, 400_000), "other": (2 * M, 40_000)}, 24 * 2.1 / 5.1),
        ({"prefill": (4 * M, 2), "decode": (4 * M, 800_000)}, 12),
        ({"one": (2 * M, 400_000), "other": (2 * M, 400_000)}, 12),
    ],
)
def test_a_prompt_that_is_counted_again_is_no_bypass(estate, engines, unowned):
    serve_and_log(estate)
    for pod, tokens in engines.items():
        count(estate, pod, *tokens)
    charged = estate.run().teams("self_hosted_token_cost")
    assert charged == near({"search": 24 - unowned} | ({"__unowned__": unowned} if unowned else {}))
    assert bool(estate.findings("prompts_counted_twice")) == ("other" not in "".join(engines))


def test_health_checks_and_broken_streams_reached_the_engine_through_the_gateway(estate):
    serve_and_log(estate)
    estate.request(tokens=(M, 5), status="failure")
    estate.request(tokens=(M, 5), team_id="litellm-internal-health-check")
    count(estate, "serving", 4 * M, 400_010)
    assert estate.run().teams("self_hosted_token_cost") == near({"search": 24})


def test_an_engine_that_counts_nothing_or_too_little_is_reported(estate):
    serve_and_log(estate)
    assert estate.run().findings("engine_metrics_unmatched") == {"llm": None}
    count(estate, "one of two", M, 200_000)
    assert estate.run().findings("engine_metrics_unmatched") == {}
    assert estate.findings("engine_counted_less") == {"llm": None}


def test_a_model_that_is_called_round_the_gateway_is_not_said_to_have_no_traffic(estate):
    serve_and_log(estate)
    assert estate.run().sql("select kind from waste order by 1") == [("model_off_hours",), ("model_without_traffic",)]
    count(estate, "serving", 4 * M, 800_000)
    assert estate.run().sql("select kind from waste") == []


def test_a_model_that_never_reports_cached_tokens(estate):
    estate.serve()
    estate.request(tokens=(1000, 10))
    assert estate.run().findings("cached_tokens_unreported") == {"g1/llm": None}
    estate.request(tokens=(1000, 10), cached=0)
    assert estate.run().findings("cached_tokens_unreported") == {}
