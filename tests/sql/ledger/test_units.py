"""Models without tokens, and calls that timed out."""

import json
from pathlib import Path

import pytest

from tests.support.engines import Engine, M, call, time_out
from tests.support.estate import DAY, NEXT_DAY, moment, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

RECORDS = Path(__file__).parents[2] / "sources/litellm_calls.jsonl"
CHARGED = "self_hosted_token_cost"


@pytest.mark.parametrize(
    ("kind", "details", "unit", "named", "quantity"),
    [
        ("atranscription", {"usage": {"seconds": 7}}, "audio_seconds", "Audio-Seconds", 700),
        ("aimage_generation", {"usage": {"output_image_count": 3}}, "images", "Images", 300),
        ("aspeech", {"lasted": 0.5}, "duration", "Call-Seconds", 50),
        ("arerank", {"lasted": None}, "requests", "Requests", 100),
    ],
)
def test_95_and_5_like_calls_pay_22_80_and_1_20(estate, kind, details, unit, named, quantity):
    estate.serve()
    for number in range(100):
        call(estate, "search" if number < 95 else "support", kind, **details)
    assert estate.run().teams(CHARGED) == near({"search": 22.8, "support": 1.2})
    assert estate.teams() == near({"search": 22.8, "support": 1.2, "__idle__": 120})
    figures = "select unit, quantity, cost_per_unit, cost_per_1m_tokens, unsold_cost from model_cost"
    assert estate.one(figures) == (unit, quantity, near(24 / quantity), None, 0)
    assert estate.one("select unit, quantity from token_cost where team = 'support'") == (unit, quantity / 20)
    exported = "select PricingUnit, ConsumedUnit, PricingQuantity from focus where x_Team = 'support'"
    assert estate.one(exported) == (named, named, quantity / 20)
    assert estate.sql("select code from findings where severity <> 'info' and subject in ('llm', 'g1')") == []


@pytest.mark.parametrize(
    ("unit", "search"), [(None, 18), ("audio_seconds", 18), ("duration", 4.8), ("requests", 12), ("tokens", None)]
)
def test_the_unit_can_be_chosen(estate, unit, search):
    estate.serve(unit=unit)
    call(estate, usage={"seconds": 30}, lasted=1)
    call(estate, "support", usage={"seconds": 10}, lasted=4)
    assert estate.run().teams(CHARGED) == near({"search": search, "support": 24 - search} if search else {})
    assert estate.teams().get("__unobserved__") == (None if search else 24)


def test_one_call_without_the_quantity_makes_the_whole_month_go_by_duration(estate):
    estate.serve(DAY, NEXT_DAY)
    call(estate, usage={"seconds": 30}, lasted=1)
    call(estate, "support", lasted=3, day=NEXT_DAY)
    assert estate.run(DAY, NEXT_DAY).teams(CHARGED) == near({"search": 12, "support": 36})


def test_calls_that_lack_a_chosen_unit_are_held_aside(estate):
    estate.serve(unit="audio_seconds")
    call(estate, usage={"seconds": 30})
    call(estate, usage={"seconds": 10})
    call(estate, "support", usage={"seconds": "many"})
    assert estate.run().teams(CHARGED) == near({"search": 16, "__unobserved__": 8})
    assert estate.one("select sum(cost) from token_cost") == near(24)
    assert estate.findings("quantity_missing") == {"llm": None}


def test_a_text_model_whose_log_lost_its_tokens_is_still_held_aside(estate):
    estate.serve()
    call(estate, kind="acompletion")
    assert estate.run().findings("tokens_look_lost") == {"llm": 24}


def test_tags_divide_by_the_unit_and_keep_it_in_focus(estate):
    estate.serve()
    estate.settings["dimensions"] = [{"name": "product", "gateway_tag": "p:"}]
    call(estate, usage={"seconds": 30}, request_tags=["p:a"])
    call(estate, usage={"seconds": 10}, request_tags=["p:b"])
    rows = (
        "select PricingUnit, PricingQuantity, ListUnitPrice, BilledCost from focus where x_Team = 'search' order by 2"
    )
    assert estate.run().sql(rows) == [("Audio-Seconds", 10, 0.6, 6), ("Audio-Seconds", 30, 0.6, 18)]


def test_calls_without_tokens_are_not_in_a_teams_cost_per_token(estate):
    estate.serve()
    estate.pod("speech", gpus=2, team="platform")
    estate.settings["models"].append({"name": "tts", "pods": {"namespace": "speech"}, "requests": {"model_id": "tts"}})
    estate.request(tokens=(4 * M, 0))
    call(estate, kind="aspeech", model_id="tts")
    assert estate.run().one("select cost, cost_per_1m_tokens from team_unit_cost") == near((72, 6))


@pytest.mark.parametrize("engine_metrics", [{}, "org/llm"])
def test_calls_that_timed_out_are_shown_and_named_as_a_likely_cause(estate, engine_metrics):
    estate.serve(engine_metrics=engine_metrics)
    estate.request(tokens=(24 * M, 12 * M), cached=0)
    time_out(estate, lasted=2)
    time_out(estate, lasted=30.5, code="504")
    time_out(estate, team="support", lasted=None)
    time_out(estate, code="429")
    Engine(estate).counts(input=2 * M, output=M)
    shown = estate.run().sql("select model, team, requests, seconds from timed_out_calls order by team")
    assert shown == [("llm", "search", 2, 32.5), ("llm", "support", 1, None)]
    assert estate.sql("select team, requests from token_cost where requests > 0") == [("search", 1)]
    message = estate.one("select message from findings where code in ('engine_counted_more', 'gateway_bypassed')")
    assert "A likely cause: 3 of its calls timed out" in message


def test_real_records_of_litellm(estate):
    """Each is of the model and the team that its `case` names."""
    records = [json.loads(line) for line in RECORDS.read_text().splitlines()]
    cases = sorted({one["case"] for one in records})
    media = ["image", "rerank", "speech", "transcription", "transcription_priced"]
    estate.settings["models"] = [
        {"name": case, "pods": {"workload": case}, "requests": {"model_id": case}} for case in cases
    ]
    for number, one in enumerate(records):
        shift = moment(12).timestamp() + number - one["startTime"]
        times = {key: one[key] + shift for key in ("startTime", "endTime")}
        estate.log().append(one | times | {"model_id": one["case"]})
    for case in media:
        estate.pod(case, cores=1)
    units = estate.run().sql("select model, unit, quantity from token_cost where unit <> 'tokens' order by 1")
    assert units == [
        ("image", "images", 3),
        ("rerank", "duration", near(0.022, 0.0011)),
        ("speech", "duration", near(0.011, 0.0011)),
        ("transcription", "audio_seconds", 7),
        ("transcription_priced", "duration", near(0.1, 0.1)),
    ]
    timed_out = dict(estate.sql("select model, round(seconds) from timed_out_calls"))
    of_two_seconds = ["timeout_decoding", "timeout_prefilling", "timeout_queued", "retry_after_timeout"]
    assert timed_out == dict.fromkeys(of_two_seconds, 2) | {"retry_all_time_out": 1}


@pytest.mark.parametrize(
    "table",
    [
        "at,ended,in,op,team,audio\n2026-03-02T12:00:00Z,2026-03-02T12:00:03Z,0,transcription,a,7.5\n"
        "2026-03-02T13:00:00Z,2026-03-02T13:00:01Z,0,transcription,b,22.5\n",
        "\ufeffat;ended;in;op;team;audio\r\n02.03.2026 12:00:00;02.03.2026 12:00:03;0;transcription;a;7,5\r\n"
        "02.03.2026 13:00:00;02.03.2026 13:00:01;0;transcription;b;22,5\r\n",
    ],
)
@pytest.mark.parametrize(("unit", "first"), [(None, 6), ("duration", 18)])
def test_a_custom_log_as_a_spreadsheet_saves_it(estate, table, unit, first):
    estate.serve(unit=unit)
    fields = {"started_at": "at", "ended_at": "ended", "input_tokens": "in", "operation": "op", "team_alias": "team"}
    log = {"name": "g1", "format": "custom", "files": "calls.csv", "fields": fields | {"audio_seconds": "audio"}}
    estate.settings["gateways"] = [log]
    estate.settings["models"][0]["requests"] = {"gateway": "g1"}
    estate.put("calls.csv", table)
    assert estate.run().teams(CHARGED) == near({"a": first, "b": 24 - first})


def test_a_reranking_call_leaves_neither_its_query_nor_its_documents(estate):
    estate.serve()
    call(estate, kind="arerank", model_parameters={"query": "CANARY query", "documents": ["CANARY document"]})
    time_out(estate, error_str="CANARY prompt", messages=[{"content": "CANARY"}])
    assert estate.run().teams(CHARGED) == near({"search": 24})
    assert "CANARY" not in estate.stored_text()


def test_the_tokens_of_a_speech_models_engine_are_no_surplus(estate):
    estate.serve()
    call(estate, usage={"seconds": 30})
    Engine(estate).counts(input=1000, output=1000)
    assert estate.run().teams(CHARGED) == near({"search": 24})
    assert estate.sql("select code from findings where subject = 'llm'") == []


def test_one_call_with_tokens_does_not_make_a_speech_model_a_text_model(estate):
    estate.serve()
    for _ in range(19):
        call(estate, usage={"seconds": 30})
    call(estate, "support", tokens=(5, 5))
    assert estate.run().teams(CHARGED) == near({"search": 22.8, "support": 1.2})
