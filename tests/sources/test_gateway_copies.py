"""A call that is reported more than once counts once, on whichever days and in whichever fetches its reports come."""

import json
import shutil
from itertools import permutations

import pyarrow.parquet as pq
import pytest

from finops.common.errors import SourceError
from tests.sources.test_record_outcomes import EXTERNAL, outcomes, span, traces
from tests.sources.test_request_details import LINK_COLUMNS
from tests.support.estate import DAY, NEXT_DAY, moment, near
from tests.support.month_end import APRIL, MARCH, corrections, done

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

LATER = "2026-06-20"
CHARGED = "select day, team, cost from token_cost order by all"


def with_vendor(estate, *days):
    estate.heartbeat(*days)
    estate.settings["external_models"] = [EXTERNAL]


def read_batch(estate, day, name="batch_1", spend=40, **fields):
    fields = {"call_type": "aretrieve_batch", "tokens": (spend * 100, spend)} | fields
    estate.request(day=day, request_id=name, model_id="ext", spend=spend, **fields)


@pytest.mark.parametrize("order", [(DAY, NEXT_DAY, LATER), (LATER, NEXT_DAY, DAY, LATER)])
def test_a_result_is_paid_once_on_the_day_on_which_it_was_first_read_whole(estate, order):
    with_vendor(estate, *order)
    read_batch(estate, DAY, spend=0)
    read_batch(estate, NEXT_DAY)
    read_batch(estate, LATER, "batch_1_batch_cost", team="onlooker")
    read_batch(estate, LATER, "batch_2", team="other")
    # A backend can give two calls one id.
    for day in (DAY, LATER):
        read_batch(estate, day, "chatcmpl-1", spend=2, team="chat", call_type="acompletion")
    for day in order:
        estate.run(day)
    assert estate.sql(CHARGED) == [(DAY, "chat", 1), (NEXT_DAY, "search", 20), (LATER, "chat", 1), (LATER, "other", 20)]
    assert estate.sql("select day, spend from gateway_requests where outcome = 'copy'") == [(LATER, 40)]
    assert estate.sql("select code from findings where severity <> 'info'") == []


def test_a_later_read_pays_once_the_first_is_withdrawn_and_a_damaged_record_of_it_is_named(estate):
    with_vendor(estate, DAY, LATER)
    read_batch(estate, DAY)
    read_batch(estate, LATER)
    estate.run(DAY, LATER).put(f"data/inputs/request/g1/shared/{DAY}.parquet", "PAR1")
    with pytest.raises(SourceError, match=f"is damaged. Run {DAY} again"):
        estate.run(LATER)
    estate.log().clear()
    assert estate.run(DAY, replace_inputs=True).sql(CHARGED) == [(LATER, "search", 20)]


def test_a_first_read_that_was_stored_without_links_still_pays_alone(estate):
    with_vendor(estate, DAY, APRIL)
    read_batch(estate, DAY)
    read_batch(estate, APRIL)
    path = estate.run(DAY).root / f"data/inputs/request/g1/{DAY}.parquet"
    earlier = pq.read_table(path).drop_columns(LINK_COLUMNS)
    pq.write_table(earlier, path)
    path.with_suffix(".sha256").unlink()
    shutil.rmtree(path.parent / "shared")
    for day in (APRIL, DAY):
        assert estate.run(day).sql(CHARGED) == [(DAY, "search", 20)]


@pytest.mark.published
def test_a_read_that_comes_late_to_a_closed_month_moves_the_charge_and_outlives_its_inputs(estate):
    with_vendor(estate, MARCH, APRIL)
    estate.settings["start"] = MARCH
    estate.log(MARCH)
    read_batch(estate, APRIL)
    done(estate.run(MARCH, APRIL), "close", "2026-03")
    read_batch(estate, MARCH)
    assert estate.run(MARCH).sql(CHARGED) == []
    assert corrections(estate) == near({"search": 20})
    # This is what `keep_inputs_days` does to the day.
    for path in estate.root.glob(f"data/inputs/*/*/{MARCH}*"):
        path.unlink()
    assert estate.run(APRIL, depth="settled").sql(CHARGED) == []


def test_a_call_that_litellm_logs_under_two_apis_counts_once(estate):
    with_vendor(estate, DAY, NEXT_DAY)

    def log(team, *calls, day=DAY):
        for call_type, seconds, *output in calls:
            fields = {"call_type": call_type, "tokens": (900, *(output or [30])), "model_id": "ext", "spend": 2}
            estate.request(team=team, day=day, hour=seconds / 3600, **fields)

    log("bridged", ("aresponses", 100), ("acompletion", 100.004), ("acompletion", 200), ("anthropic_messages", 200.1))
    log("fanned out", *[("aresponses", 100), ("acompletion", 100.004)] * 2, ("acompletion", 100.005))
    log("midnight", ("aresponses", 86399.998))
    log("midnight", ("acompletion", 0.002), day=NEXT_DAY)
    log("one api", ("aresponses", 100), ("aresponses", 100.004), ("acompletion", 300), ("acompletion", 300))
    log("apart", ("aresponses", 100), ("acompletion", 102))
    log("another answer", ("aresponses", 100), ("acompletion", 100.004, 31))
    right = {"bridged": 2, "fanned out": 3, "midnight": 1, "one api": 4, "apart": 2, "another answer": 2}
    assert estate.run(DAY, NEXT_DAY).teams("external_token_cost") == near(right)
    assert estate.sql("select code from findings where severity <> 'info'") == []
    # The log is rotated, and what is left has only one record of each pair.
    estate.logs["g1", DAY] = estate.log()[1::2]
    assert estate.run().teams("external_token_cost") == near(right)


def test_requests_in_the_file_of_a_later_day_reach_their_own_day_once(estate):
    with_vendor(estate, DAY, NEXT_DAY, LATER)
    estate.request(model_id="ext", spend=2)
    first = estate.run().log()[0]
    (estate.root / f"in/g1/{DAY}.jsonl").unlink()
    del estate.logs["g1", DAY]
    for day, spend in {NEXT_DAY: 4, LATER: 8}.items():
        estate.log(day).extend([first, first | {"request_id": day, "spend": spend}])
        estate.run(day).run(day)
    assert estate.sql(CHARGED) == [(DAY, "search", (2 + 4 + 8) / 2)]
    assert estate.findings("requests_misfiled") == {}


def fetch_spans(estate, records, day=DAY):
    estate.settings["gateways"] = [{"name": "g1", "format": "otel", "files": "spans"}]
    estate.put("spans", "".join(json.dumps(one) + "\n" for one in records))
    return estate.run(day)


def test_the_spans_of_a_call_may_come_in_separate_fetches_in_any_order(estate):
    with_vendor(estate)
    fetches = [[], [], []]
    for number, order in enumerate(permutations(range(3))):
        agent = [span("a", None, 30, "invoke_agent"), span("b", "a", 10), span("c", "a", 20)]
        # The span of an HTTP request lies between the client and the gateway.
        relayed = [span("d", None, 7), span("e", "d", None, None), span("f", "e", 7, **{"litellm.team.alias": "t"})]
        for at, first, second, reporter in zip(order, agent, relayed, ["app", "app", "gateway"], strict=True):
            fetches[at] += traces(first | {"traceId": f"agent {number}"})
            fetches[at] += traces(second | {"traceId": f"relayed {number}"}, reporter=reporter)
    for records in fetches:
        fetch_spans(estate, records)
    used = estate.sql("select team, requests, input_tokens from token_cost order by 1")
    assert used == [("__unowned__", 6 * 2, 6 * 30), ("t", 6, 6 * 7)]
    assert outcomes(estate, "requests") == {"counted": (18,), "copy": (12,), "not_a_model_call": (6,)}
    assert estate.findings("copies_uncertain") == {}


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("operation", "hours"),
    [("invoke_agent", (24 - 1 / 3600, 24 + 1 / 3600)), ("chat", (23.9, 24.1)), ("invoke_agent", (17, 3 * 24 + 9))],
)
def test_the_spans_of_a_call_may_lie_on_both_sides_of_midnight(estate, operation, hours, step):
    spans = dict(zip(map(moment, hours), [span("a", None, 30, operation), span("b", "a", 30)], strict=True))
    with_vendor(estate, *(days := [str(start.date()) for start in spans]))
    for start, one in list(spans.items())[::step]:
        fetch_spans(estate, traces(one | {"startTimeUnixNano": int(start.timestamp()) * 10**9}), str(start.date()))
    assert estate.sql("select day, input_tokens from token_cost") == [(days[1], 30)]


@pytest.mark.published
def test_a_better_read_after_the_first_ones_month_has_expired_is_shown_and_not_charged(estate):
    with_vendor(estate, MARCH, APRIL)
    estate.settings["start"] = MARCH
    for name in ("paid", "outdone"):
        read_batch(estate, MARCH, name, spend=20, team=name)
    read_batch(estate, APRIL, "outdone", team="outdone")
    done(estate.run(MARCH, APRIL, depth="settled"), "close", "2026-03")
    estate.settings["keep_inputs_days"] = 1
    estate.write()
    done(estate, "run", "--from", APRIL, "--to", APRIL)
    assert not (estate.root / f"data/inputs/request/g1/{MARCH}.parquet").exists()
    read_batch(estate, APRIL, "paid", spend=26, team="paid")
    assert estate.run(APRIL, depth="settled").sql(CHARGED) == [(MARCH, "paid", 10), (APRIL, "outdone", 20)]
    assert estate.findings("copies_uncertain") == {"g1": 3}


def test_after_a_rotation_a_like_request_with_another_id_is_another_request(estate):
    with_vendor(estate)
    estate.request(model_id="ext", spend=2)
    estate.run().log()[0]["request_id"] = "another"
    assert estate.run().sql(CHARGED) == [(DAY, "search", 2)]
    # Another kind of log has ids of its own.
    fields = {"request_id": "id", "started_at": "startTime", "team_id": "team_id", "model": "model"}
    fields |= {"input_tokens": "prompt_tokens", "output_tokens": "completion_tokens", "spend": "spend"}
    estate.settings["gateways"][0] |= {"format": "custom", "fields": fields}
    estate.logs["g1", DAY] = [estate.log()[0] | {"id": name} for name in "xy"]
    assert estate.run().sql(CHARGED) == [(DAY, "id-search", 2)]


@pytest.mark.parametrize(("hours", "status"), [(15, "complete"), (2, "missing")])
def test_a_day_without_a_file_takes_its_requests_from_its_neighbours(estate, hours, status):
    with_vendor(estate)
    for hour in range(hours):
        estate.request(day=NEXT_DAY, hour=-1 - hour, model_id="ext", spend=2)
    assert estate.run().sql(CHARGED) == [(DAY, "search", hours)]
    assert estate.one("select status from coverage where kind = 'gateway'") == status


@pytest.mark.settled
def test_a_failure_that_was_stored_without_its_code_is_charged_only_once_it_is_read_again(estate):
    estate.serve()
    estate.request(team="a", tokens=(750, 100))
    for team, code in (("broken", "500"), ("rejected", "400")):
        estate.request(team=team, tokens=(750, 100), status="failure", error_information={"error_code": code})
    path = estate.run().root / f"data/inputs/request/g1/{DAY}.parquet"
    pq.write_table(pq.read_table(path).drop_columns(LINK_COLUMNS).replace_schema_metadata(), path)
    path.with_suffix(".sha256").unlink()
    assert estate.run(offline=True).teams("self_hosted_token_cost") == near({"a": 24})
    assert estate.run().teams("self_hosted_token_cost") == near({"a": 12, "broken": 12})
