"""Every record of a log ends in exactly one outcome, and spend that is not charged is named."""

import ast
import json

import pytest

from finops.common.errors import ConfigError
from finops.engine.database import open_engine
from tests.conftest import tool_environment
from tests.sources.test_gateway_formats import NOON_MS, read
from tests.support.estate import DAY, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

EXTERNAL = {"name": "api", "requests": {"model": "vendor/ext"}}
FIELDS = {"request_id": "id", "started_at": "time", "team_alias": "team", "input_tokens": "tin"}
FIELDS |= {"output_tokens": "tout", "spend": "spend", "status": "status"}


def outcomes(estate, columns="requests, spend"):
    return {row[0]: row[1:] for row in estate.sql(f"select outcome, {columns} from gateway_requests")}


def csv_logs(estate, fields=FIELDS, **files):
    estate.heartbeat()
    estate.settings["gateways"] = [{"name": "g1", "format": "custom", "files": "log/{date}*", "fields": fields}]
    estate.settings["external_models"] = [{"name": "api", "requests": {"gateway": "g1"}}]
    for name, lines in files.items():
        estate.put(f"log/{DAY}-{name}.csv", "\n".join(["id,time,team,tin,tout,spend,status", *lines, ""]))
    return estate.run()


def test_records_and_spend_are_conserved(estate):
    estate.serve()
    estate.settings["external_models"] = [EXTERNAL]
    for spend, fields in {
        1: {"request_id": "twice"},
        2: {"status": "failure", "tokens": (900, 30)},
        4: {"status": "failure"},
        8: {"cache_hit": "True"},
        16: {"team_id": "litellm-internal-health-check"},
        32: {"call_type": "aget_responses", "tokens": (900, 30)},
        64: {"startTime": f"{NEXT_DAY}T00:00:01Z"},
        128: {"startTime": "2026-02-20T00:00:00Z"},
        256: {"startTime": "2136-03-02T00:00:00Z"},
        512: {"startTime": "1970-01-01T00:00:00Z"},
    }.items():
        estate.request(model_id="ext", spend=spend, **fields)
    estate.log().append(estate.log()[0])
    estate.request(status="failure", spend=1024)
    assert outcomes(estate.run()) == {
        "counted": (2, 1 + 2),
        "copy": (1, 1),
        "failed": (2, 4 + 1024),
        "cache_hit": (1, 8),
        "health_check": (1, 16),
        "not_a_model_call": (1, 32),
        "another_day": (2, 64 + 128),
        "malformed": (2, 256 + 512),
    }
    # A dollar is half a euro. The self-hosted model's 1,024 is nobody's bill.
    assert estate.teams("external_token_cost") == near({"search": 1.5})
    assert estate.findings("spend_not_charged") == {"g1/failed": 2, "g1/health_check": 8, "g1/not_a_model_call": 16}
    assert estate.findings("requests_misfiled") == {"g1": 64}
    assert estate.findings("malformed_lines") == {"g1": 384}


def test_what_a_call_is_decides_whether_it_is_charged(estate):
    estate.heartbeat()
    estate.settings["external_models"] = [EXTERNAL]
    for team, call_type, tokens, spend in [
        ("free", "call_mcp_tool", 0, 0),
        ("free", "acreate_batch", 0, 0),
        ("free", "asend_message", 500, 0),
        ("free", "acreate_realtime_client_secret", 0, 0),
        ("tool", "call_mcp_tool", 0, 2),
        ("image", "aimage_generation", 0, 4),
    ]:
        model_id = "ext" if spend else "unknown"
        estate.request(team=team, call_type=call_type, tokens=(tokens, 0), spend=spend, model_id=model_id)
    for hour in (1, 2):
        poll = {"model_id": "ext", "hour": hour, "spend": 8}
        estate.request(team="batch", call_type="aretrieve_batch", request_id="b_batch_cost", **poll)
        estate.request(team="later", call_type="aget_responses", request_id="r_background_cost", **poll)
    assert estate.run().teams("external_token_cost") == near({"tool": 1, "image": 2, "batch": 4, "later": 4})
    assert outcomes(estate) == {"counted": (4, 22), "copy": (2, 16), "not_a_model_call": (4, 0)}
    assert estate.sql("select code from findings") == []


def test_each_of_litellms_call_types_and_operations_is_decided():
    [package] = tool_environment("litellm").parent.glob("lib/*/site-packages/litellm")

    def members(file, name):
        tree = ast.parse((package / file).read_text())
        [found] = [node for node in tree.body if getattr(node, "name", "") == name]
        return [line.value.value for line in found.body if isinstance(line, ast.Assign)]

    names = members("types/utils.py", "CallTypes") + members("integrations/otel/model/semconv.py", "GenAIOperation")
    assert len(names) > 150
    # Version 1.115.1 adds these.
    names += ["extraction", "aextraction", "arealtime_calls", "arealtime_translation_calls"]
    names += [
        f"acreate_realtime_{end}" for end in ("client_secret", "transcription_session", "translation_client_secret")
    ]
    with open_engine(is_large=False) as engine:
        assert engine.rows("from (select unnest(?) as name) where call_kind(name) is null", names) == []


@pytest.mark.parametrize("spend", [0, 2])
def test_zero_tokens_from_a_text_model_are_missing_usage(estate, spend):
    estate.heartbeat()
    estate.settings["external_models"] = [EXTERNAL]
    estate.request(model_id="ext", call_type="aresponses", tokens=(0, 0), spend=spend)
    assert estate.run().findings("usage_missing") == {"g1": None}


def test_statuses_as_logs_and_data_frames_spell_them(estate):
    successes = ["200", "200 OK", "200.0", "HTTP/1.1 201 Created", " Success", "True", "1.0", "", "2xx"]
    statuses = [*successes, "SUCCEED", "500.0", "429 Too Many Requests", "Timeout", "THROTTLED"]
    statuses += ["Too Many Requests", "BadRequest", "RESOURCE_EXHAUSTED", "DEADLINE_EXCEEDED", "4xx", "5XX"]
    csv_logs(estate, a=[f"r{number},{DAY} 09:00:00,a,1,0,1,{status}" for number, status in enumerate(statuses)])
    assert outcomes(estate) == {"counted": (10, 10), "failed": (10, 10)}
    assert estate.findings("status_unknown") == {}


def test_an_unknown_status_counts_by_its_usage_until_it_is_declared(estate):
    estate.serve(requests={"gateway": "g1"})
    estate.settings["gateways"] = [{"name": "g1", "format": "custom", "files": "log", "fields": FIELDS}]
    rows = ["a,10,0,,ok", "b,10,0,,Listo", "c,10,0,,7", "d,0,4,,Nope", "e,0,0,,Nope", "f,10,0,,CANARY said so"]
    lines = [f"{row[0]},{DAY} 09:00:00,{row}\n" for row in rows]
    estate.put("log", "".join(["id,time,team,tin,tout,spend,status\n", *lines]))
    # Four output tokens weigh as much as ten of input.
    assert estate.run().teams("self_hosted_token_cost") == near(dict.fromkeys("abcdf", 4.8))
    assert estate.sql("select team from token_cost where not is_estimated") == [("a",)]
    message = estate.one("select message from findings where code = 'status_unknown'")
    assert message == "5 records with 34 tokens have an unknown status: (a longer text), 7, Listo, Nope."
    assert "CANARY" not in estate.stored_text()
    declared = {"success": "LISTO", "failure": [7, "canary said so"], "rejected": "busy, nope"}
    estate.settings["gateways"][0]["statuses"] = declared
    assert estate.run().sql("select team, cost, is_estimated from token_cost order by 1") == [
        ("a", 12, False),
        ("b", 12, False),
    ]
    assert estate.findings("status_unknown") == {}
    declared["success"] = "Nope"
    with pytest.raises(ConfigError, match="'nope' is listed twice"):
        estate.run()


@pytest.mark.settled
def test_a_broken_stream_pays_for_its_work_as_an_estimate_and_a_rejection_is_free(estate):
    estate.serve()
    estate.settings["dimensions"] = [{"name": "app", "gateway_tag": "app:"}]

    def failure(team, code, output=100, **fields):
        metadata = {"user_api_key_team_alias": team, "error_information": {"error_code": code}}
        estate.request(team=team, status="failure", tokens=(750, output), **{"metadata": metadata} | fields)

    estate.request(team="a", tokens=(1750, 100), request_tags=["app:web"])
    estate.request(team="b", tokens=(750, 100))
    for code in ("", "500", "408"):
        failure("a", code, request_tags=["app:batch"])
    failure("free", "400")
    failure("free", "500", output=0)
    failure("free", "", team_id="litellm-internal-health-check")
    failure("free", None, error_information={"error_code": "429"})
    # A request of 750 and 100 tokens weighs 1,000, and all that are charged 6,000.
    assert estate.run().teams("self_hosted_token_cost") == near({"a": 20, "b": 4})
    charged = "select is_estimated, sum(cost) from ledger where team = 'a' group by 1"
    assert dict(estate.sql(charged)) == near({False: 8, True: 12})
    tagged = "select tags['app'], sum(cost) from tagged_cost where team = 'a' group by 1"
    assert dict(estate.sql(tagged)) == near({"web": 8, "batch": 12})
    assert outcomes(estate, "requests") == {"counted": (5,), "failed": (3,), "health_check": (1,)}


@pytest.mark.settled
def test_the_part_of_requests_without_token_counts_is_held_aside(estate):
    estate.serve()
    for team, tokens in [("a", 1000), ("a", 3000), ("b", 2000), ("c", 0)]:
        estate.request(team=team, tokens=(tokens, 0))
    # The fourth request is taken to be of the mean size, 2,000.
    assert estate.run().teams() == near({"a": 12, "b": 6, "__unobserved__": 6, "__idle__": 120})
    assert estate.findings("usage_missing") == {"g1": None}


@pytest.mark.parametrize("pattern", ["log/*", "log/{date}*"])
def test_a_misdated_or_stale_record_does_not_show_that_a_log_covers_the_day(estate, pattern):
    estate.heartbeat()
    estate.settings["gateways"] = [{"name": "g1", "format": "custom", "files": pattern, "fields": FIELDS}]
    lines = ["id,time,team,tin,tout,spend,status", "a,2026-03-01 09:00:00,a,1,1,1,", "b,2136-03-01 09:00:00,a,1,1,8,"]
    estate.put(f"log/{DAY}.csv", "\n".join([*lines, ""]))
    assert estate.run().one("select status from coverage where kind = 'gateway'") == "missing"
    assert estate.findings("gateway_logs_missing") == {"g1": None}
    assert estate.findings("malformed_lines") == ({"g1": 4} if "{date}" in pattern else {})


def test_records_without_ids_are_copies_only_if_they_agree_in_everything(estate):
    line = f",{DAY} 09:00:00,{{}},512,0,10,"
    csv_logs(estate, one=[line.format("alpha")], two=[line.format("beta")], three=[line.format("beta")])
    assert estate.teams("external_token_cost") == near({"alpha": 5, "beta": 5})
    assert estate.findings("copies_uncertain") == {"g1": 5}
    # One replica's log is rotated away. What is left must not take its place.
    (estate.root / f"log/{DAY}-one.csv").unlink()
    assert estate.run().teams("external_token_cost") == near({"alpha": 5, "beta": 5})


def test_ids_that_a_spreadsheet_rounded_merge_nothing(estate):
    rounded = [f"1.23457E+17,{DAY} 10:00,a,100,{output},10," for output in (5, 5, 6)]
    reused = [f"same,{DAY} 11:00,{team},{tokens},1,10," for team, tokens in [("b", 1), ("b", 2), ("c", 2), ("", 2)]]
    for _ in range(2):
        assert csv_logs(estate, a=rounded + reused).teams("external_token_cost") == near({"a": 15, "b": 10, "c": 5})
    assert estate.findings("request_ids_reused") == {"g1": 20}


def span(name, parent=None, tokens=None, operation="chat", **attributes):
    usage = {"gen_ai.usage.input_tokens": tokens, "gen_ai.operation.name": operation} | attributes
    pairs = [{"key": key, "value": {"stringValue": str(value)}} for key, value in usage.items() if value is not None]
    start = NOON_MS * 10**6 + ord(name[0])
    return {
        "traceId": "t",
        "spanId": name,
        "parentSpanId": parent or "",
        "startTimeUnixNano": start,
        "attributes": pairs,
    }


def traces(*spans, reporter="app"):
    return [{"resourceSpans": [{"scopeSpans": [{"scope": {"name": reporter}, "spans": [one]}]}]} for one in spans]


@pytest.mark.parametrize(
    ("spans", "counted", "is_uncertain"),
    [
        ([span("a", None, 30, "invoke_agent"), span("b", "a", 10), span("c", "a", 20)], (2, 30), False),
        ([span("a", None, 30, "invoke_agent"), span("b", "a", None, None), span("c", "b", 30)], (1, 30), False),
        ([span("a", None, 30, "invoke_workflow"), span("c", "not exported", 30)], (1, 30), False),
        ([span("a", None, 30, None), span("b", "a", 10), span("c", "a", 20)], (2, 30), False),
        ([span("a", None, 30, "invoke_agent"), span("b", "a", 10)], (1, 10), True),
        ([span("a", "root", 30, "invoke_agent"), span("b", "root", 10)], (2, 40), False),
        ([span("a"), span("b", "a", 10), span("c", "b")], (1, 10), False),
        ([span("a", None, 10), span("b", "a", 10), span("c", "b", 10)], (1, 10), False),
        ([span("a", None, 10, "invoke_agent", **{"litellm.cost.total": 9}), span("b", "a", 10)], (1, 10), True),
    ],
    ids=[
        "agent",
        "grandchild",
        "broken chain",
        "unnamed parent",
        "lost child",
        "remote agent",
        "without usage",
        "chain",
        "cost",
    ],
)
def test_a_span_that_restates_others_is_a_copy(estate, spans, counted, is_uncertain):
    assert read(estate, traces(*spans), format="otel")["__unowned__"][:2] == counted
    assert estate.one("select sum(requests) from gateway_requests") == len(spans)
    assert bool(estate.findings("copies_uncertain")) == is_uncertain


def test_of_a_client_and_its_gateway_the_one_that_knows_the_team_is_believed(estate):
    known = {"litellm.team.alias": "search", "litellm.cost.total": 10, "gen_ai.usage.output_tokens": 5}
    clients = traces(span("a", None, 30, None), span("b", "a", 10), span("c", "a", 20))
    gateway = traces(span("d", "b", 10, **known), span("e", "c", 20, **known), reporter="gateway")
    sibling = traces(span("f", "root", 7), reporter="one") + traces(span("g", "root", 7), reporter="other")
    for one in sibling:
        one["resourceSpans"][0]["scopeSpans"][0]["spans"][0]["traceId"] = "another"
    found = read(estate, clients + gateway + sibling, format="otel")
    assert found == {"search": (2, 30, 10, 10), "__unowned__": (2, 14, 0, None)}


def test_a_call_has_the_team_of_the_nearest_span_above_it_that_names_one(estate):
    outer = span("a", None, 37, "invoke_agent", **{"litellm.team.alias": "outer"})
    inner = span("c", "a", None, "invoke_agent", **{"litellm.team.alias": "inner"})
    calls = [span("b", "a", 10), span("d", "c", 20), span("e", "c", 7, **{"litellm.team.alias": "own"})]
    found = read(estate, traces(outer, inner, *calls, span("f", None, 3) | {"traceId": "another"}), format="otel")
    assert {team: row[1] for team, row in found.items()} == {"outer": 10, "inner": 20, "own": 7, "__unowned__": 3}


@pytest.mark.parametrize(("parent", "team", "in_doubt"), [("lost", "b", {"g1": 2}), ("lost", "A", {}), ("a", "b", {})])
def test_equal_calls_of_two_teams_in_a_broken_trace_leave_one_in_doubt(estate, parent, team, in_doubt):
    first = span("a", "root", 10, **{"litellm.team.alias": "a", "litellm.cost.total": 4})
    second = span("b", parent, 10, **{"litellm.team.alias": team, "litellm.cost.total": 4})
    second["startTimeUnixNano"] += 10**9
    # The spend of 4 dollars is 2 in the workspace's currency.
    assert read(estate, traces(first) + traces(second, reporter="other"), format="otel") == {"a": (1, 10, 0, 2)}
    assert estate.findings("copies_uncertain") == in_doubt


@pytest.mark.parametrize("unmapped", ["request_id", "output_tokens", "seconds"])
def test_a_request_that_is_read_anew_replaces_itself(estate, unmapped):
    line = f"{'' if unmapped == 'output_tokens' else 'r1'},{DAY} 09:00:07,a,100,5,10,"
    csv_logs(estate, a=[line], fields={key: path for key, path in FIELDS.items() if key != unmapped})
    csv_logs(estate, a=[line.replace(":07", "") if unmapped == "seconds" else line])
    assert outcomes(estate, "requests, output_tokens") == {"counted": (1, 5)}


def test_a_request_that_a_second_file_has_with_its_time_cut_counts_once(estate):
    one_file = [f"r3,{DAY} 10:00:{second},b,100,5,4," for second in ("00", "07")]
    cut = [f"r1,{DAY} 09:00,a,100,5,10,", "r2,0,a,1,1,2,"]
    csv_logs(estate, b=cut)
    csv_logs(estate, a=[f"r1,{DAY} 09:00:07,a,100,5,10,", *one_file], b=cut)
    assert outcomes(estate) == {"counted": (3, 18), "copy": (1, 10), "malformed": (1, 2)}
    assert estate.findings("copies_uncertain") == {"g1": 5}


def test_children_that_come_late_displace_their_parent_for_good(estate):
    parent, child = span("a", None, 30, "invoke_agent"), span("b", "a", 30)
    for spans in ([parent], [parent, child], [parent]):
        assert read(estate, traces(*spans), format="otel") == {"__unowned__": (1, 30, 0, None)}


def test_other_names_in_spans(estate):
    second_version = {"litellm.team.id": "t1", "litellm.team.alias": "search", "litellm.cost.total": 2}
    spans = [span("a", None, 1000, **second_version), span("b", None, None, None, **{"my.in": 70})]
    fields = {"input_tokens": ["gen_ai.usage.input_tokens", "my.in"]}
    found = read(estate, traces(*spans), format="otel", fields=fields)
    assert found == {"search": (1, 1000, 0, 1), "__unowned__": (1, 70, 0, None)}


def test_kongs_unspecified_model_is_the_one_that_answered(estate):
    meta = {"request_model": "UNSPECIFIED", "response_model": "gpt"}
    entry = {"ai-request-transformer": {"meta": meta, "usage": {"prompt_tokens": 25, "cost": 0.5}}}
    estate.settings["external_models"] = [{"name": "api", "requests": {"model": "gpt"}}]
    assert read(estate, [{"started_at": NOON_MS, "ai": entry}], format="kong") == {"__unowned__": (1, 25, 0, 0.25)}


@pytest.mark.parametrize("saved_as", ["json", "csv"])
def test_times_as_javascript_writes_them(estate, saved_as):
    times = [
        "Mon Mar 02 2026 10:00:00 GMT+0000 (Coordinated Universal Time)",
        "Tue Mar 03 2026 00:30:00 GMT+0100 (CET)",
    ]
    times += ["Mon, 02 Mar 2026 10:00:01 GMT", "Mon Mar 02 2026 23:30:00 GMT-0100 (the next day)"]
    rows = [{"id": time, "created_at": time, "req_units": 10, "res_units": 1, "cost": 200} for time in times]
    as_csv = "\n".join(",".join(map(json.dumps, row)) for row in [rows[0], *(row.values() for row in rows)])
    log = rows if saved_as == "json" else as_csv + "\n"
    assert read(estate, log, format="portkey") == {"__unowned__": (3, 30, 3, 3)}
