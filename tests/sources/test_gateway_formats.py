"""Kong, Envoy, Portkey, OpenTelemetry and mapped logs."""

import json

import pytest

from finops.common.errors import SourceError
from finops.config.spreadsheet import Spelling
from finops.sources.gateways.csv_log import csv_records
from tests.support.estate import DAY, moment, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

NOON_MS = int(moment(12).timestamp() * 1000)
MAPPING = {
    "started_at": "when",
    "input_tokens": "tokens_in",
    "output_tokens": "tokens_out",
    "team_alias": "team",
    "spend": "cost",
}


def read(estate, content, day=DAY, **gateway):
    if isinstance(content, list):
        content = "".join(json.dumps(record) + "\n" for record in content)
    estate.put("gateway.log", content)
    estate.heartbeat(day)
    estate.settings["gateways"] = [{"name": "g1", "files": "gateway.log", **gateway}]
    estate.settings.setdefault("external_models", [{"name": "api", "requests": {"gateway": "g1"}}])
    rows = estate.run(day).sql("select team, requests, input_tokens, output_tokens, cost from token_cost")
    return {row[0]: row[1:] for row in rows}


def sample(shared, name):
    return (shared / "sources/gateway/samples" / name).read_bytes()


def test_kong_in_each_version(estate, shared):
    def entry(number, team, status=200, **fields):
        envelope = {"started_at": NOON_MS, "request": {"id": f"r{number}", "headers": {"x": "CANARY"}}}
        return envelope | {"response": {"status": status}, "consumer": {"id": "uuid", "username": team}} | fields

    old = {"usage": {"prompt_token": 7, "completion_token": 1}, "payload": {"request": "CANARY"}}
    log = [
        entry(1, "v36", ai={"usage": {"prompt_tokens": 5, "completion_tokens": 2}, "meta": {"request_model": "m"}}),
        entry(2, "v37", ai={"ai-proxy": old, "ai-request-transformer": old}),
        entry(3, "v39", **json.loads(sample(shared, "public/kong_ai_object_3.9_reconstructed.json"))),
        entry(4, "cached", **json.loads(sample(shared, "public/kong_ai_object_docs.json"))),
        entry(5, "failed", status=500, ai={"ai-proxy": old}),
        entry(6, "no model call"),
    ]
    assert read(estate, log, format="kong") == {
        "v36": (1, 5, 2, None),
        "v37": (2, 14, 2, None),
        "v39": (1, 25, 12, 0.000185),
    }
    assert dict(estate.sql("select outcome, requests from gateway_requests")) == {
        "counted": 4,
        "cache_hit": 1,
        "failed": 1,
        "not_a_model_call": 1,
    }
    assert "CANARY" not in estate.stored_text()


def test_envoy_with_a_team_header_and_vendor_prices(estate, shared):
    record = json.loads(sample(shared, "public/envoy_ai_gateway_access_log.json")) | {"x-team": "search"}
    other_route = {key: None if key.startswith("gen_ai") else value for key, value in record.items()} | {
        "x-request-id": "b"
    }
    prices = {"input": 1000, "output": 5000}
    estate.settings["external_models"] = [
        {"name": "api", "requests": {"model": "gpt-4o-mini"}, "prices_per_1m": prices}
    ]
    estate.nodes = ["c1,n1,box,lab,2025-01-01,,,"]
    found = read(estate, [record, other_route], "2025-08-30", format="envoy", fields={"team_alias": "x-team"})
    assert found == {"search": (1, 15, 7, 0.025)}


def test_portkey_logs_cents(estate):
    row = {"created_at": f"{DAY}T12:00:00.000Z", "ai_model": "m", "req_units": 10, "res_units": 5, "cost": 300}
    row |= {"is_success": True, "cache_status": "MISS", "metadata": {"team": "search"}, "request": "CANARY"}
    log = [
        row | {"id": "a"},
        row | {"id": "b", "is_success": False, "res_units": 0},
        row | {"id": "c", "cache_status": "SEMANTIC HIT"},
    ]
    assert read(estate, log, format="portkey") == {"search": (1, 10, 5, 1.5)}


def test_real_spans_from_litellm(estate, shared):
    found = read(estate, sample(shared, "litellm-1.108.22/variants/otlp_traces.jsonl"), "2026-12-25", format="otel")
    assert found["__unowned__"][:3] == (1, 130, 13)
    # Spans do not mark the cache hit, so its 400/50 are counted.
    assert found["support"][:3] == (4, 110 + 170 + 2000 + 400, 21 + 17 + 200 + 50)
    assert "CANARY" not in estate.stored_text()
    assert "alice@" not in estate.stored_text()


def test_one_call_reported_by_two_services_counts_once(estate):
    def spans(service, *starts):
        attributes = {
            "gen_ai.usage.prompt_tokens": {"intValue": 10},
            "gen_ai.usage.completion_tokens": {"intValue": "2"},
        }
        pairs = [{"key": key, "value": value} for key, value in attributes.items()]
        found = [
            {"traceId": "t", "spanId": f"s{start}", "startTimeUnixNano": (NOON_MS + start) * 10**6, "attributes": pairs}
            for start in starts
        ]
        resource = {"attributes": [{"key": "service.name", "value": {"stringValue": service}}]}
        return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": found}]}]}

    log = [spans("vllm", 5, 105), spans("helpdesk", 0, 100)]
    assert read(estate, log, format="otel", fields={"team_alias": "service.name"}) == {"helpdesk": (2, 20, 4, None)}


@pytest.mark.parametrize(
    ("name", "totals"), [("conv", (19_366, 22_361_870, 4_088_665)), ("code", (8819, 18_059_974, 245_896))]
)
def test_the_public_azure_trace(estate, shared, name, totals):
    estate.nodes = ["c1,n1,box,lab,2023-01-01,,,"]
    estate.serve("2023-11-16", requests={"model": "azure"})
    fields = {"started_at": "TIMESTAMP", "input_tokens": "ContextTokens", "output_tokens": "GeneratedTokens"}
    gateway = {"format": "custom", "fields": fields, "defaults": {"team_alias": "chat", "model": "azure"}}
    trace = sample(shared, f"public/AzureLLMInferenceTrace_{name}.csv")
    assert read(estate, trace, "2023-11-16", **gateway) == {"chat": near((*totals, 24))}
    assert read(estate, trace, "2023-11-16", **gateway) == {"chat": near((*totals, 24))}


def test_nested_paths_and_unix_times(estate):
    times = [NOON_MS / 1000 + 0.5, NOON_MS + 1, (NOON_MS + 2) * 1000, str((NOON_MS + 3) * 10**6)]
    log = [{"at": at, "usage": {"in": 10, "o/ut": 1}, "who": [{"name": "a"}]} for at in times]
    fields = {
        "started_at": "at",
        "input_tokens": ["nowhere", "usage.in"],
        "output_tokens": "usage.o/ut",
        "team_id": "who.0.name",
    }
    assert read(estate, log, format="custom", fields=fields) == {"a": (4, 40, 4, None)}


CLEAN = (
    'when,team,tokens_in,tokens_out,cost\n2026-03-02 13:00:00,"diseño, ux",1200,30,1.5\n2026-03-25 09:00:00,b,1,1,1\n'
)
SEMICOLONS = CLEAN.replace(",", ";").replace("; ux", ", ux")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        SEMICOLONS.replace("1200", "1.200").replace("1.5", "1,5").encode("cp1252"),
        "Usage export\n\n" + CLEAN.replace("tokens_in", " Tokens In").replace("1.5\n", "1.5\n\n,,,,\n"),
        CLEAN.replace("2026-03-02 13:00:00", "02/03/2026 13:00").replace("2026-03-25 09", "25/03/2026 9"),
        CLEAN.replace("2026-03-02 13:00:00", "3/2/2026 1:00:00 PM").replace("2026-03-25", "3/25/2026"),
        CLEAN.replace("2026-03-02 13:00:00", "3 Mar 2026 00:30:00 +02:00"),
        CLEAN.replace("2026-03-02 13:00:00", "46083.5416667"),
    ],
)
def test_csv_logs_as_people_save_them(estate, saved):
    assert read(estate, saved, format="custom", fields=MAPPING) == {"diseño, ux": (1, 1200, 30, 0.75)}


def test_an_ambiguous_date_names_its_cell_and_the_setting(estate):
    log = "when,tokens_in,tokens_out,team,cost\n\n02/03/2026 13:00,5,1,,\n"
    with pytest.raises(SourceError, match=r"line 3, column when: '02/03/2026' .* spreadsheets.date_order"):
        read(estate, log, format="custom", fields=MAPPING)
    estate.settings["spreadsheets"] = {"date_order": "dmy"}
    assert read(estate, log, format="custom", fields=MAPPING) == {"__unowned__": (1, 5, 1, None)}


def test_a_row_whose_cells_slipped_is_malformed(estate):
    with pytest.raises(SourceError, match=r"1 of 2 records .* gateway.log line 2"):
        read(estate, CLEAN.replace("1.5", "1,5"), format="custom", fields=MAPPING)


WHOLE = f"when,tokens_in,tokens_out,cost,team\n{DAY} 09:00:00,1200,30,1.25,search\n{DAY} 10:00:00,1200,30,1.25,search"
COST_LAST = WHOLE.replace("cost,team", "team,cost").replace("1.25,search", "search,1.25")


@pytest.mark.parametrize("whole", [WHOLE, COST_LAST], ids=["text", "number"])
def test_a_csv_that_ends_anywhere_inside_its_last_record_is_refused(tmp_path, whole):
    def rows(text):
        paths = {field: [name] for field, name in MAPPING.items()}
        return sum(map(len, csv_records(tmp_path, text.encode(), iter([]), paths, [], Spelling())))

    assert rows(whole) == rows(whole + "\n\n") == rows(whole[:-1] + "\n") == rows(whole[:-1] + "7") == 2
    assert rows(whole + "\nTotal,2400\n") == 3, "a footer is only a malformed record"
    cuts = [whole[:end] for end in range(whole.rindex("\n") + 2, len(whole))]
    for cut in [*cuts, whole[: whole.rindex(",")] + "\n"]:
        with pytest.raises(SourceError, match="is cut off"):
            rows(cut)


def test_a_mapped_column_must_be_there(estate):
    with pytest.raises(SourceError, match="a table with the column team\\."):
        read(estate, CLEAN.replace("team", "squad"), format="custom", fields=MAPPING)


def test_a_mapping_that_finds_no_tokens_is_reported(estate):
    read(estate, [{"when": NOON_MS, "tokens": 5}], format="custom", fields=MAPPING)
    assert estate.findings("usage_missing") == {"g1": None}
    message = estate.one("select message from findings where code = 'field_never_found'")
    assert message == "No request has the mapped field team_alias, output_tokens, spend."
