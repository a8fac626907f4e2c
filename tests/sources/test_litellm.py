"""LiteLLM: its API, its files and its privacy."""

import gzip
import json
from datetime import timedelta

import pytest

from finops.common.errors import SourceError
from finops.sources.gateways import records
from tests.support import servers
from tests.support.estate import DAY, NEXT_DAY, moment, spend_row

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

CAPTURE_DAY = "2026-12-25"
LOG = f"in/g1/{DAY}.jsonl"
CAPTURED = {
    # The successes, and the stream that broke.
    ("search", "self_hosted"): (3278 + 23, 855 + 7),
    ("support", "self_hosted"): (110, 21),
    ("__unowned__", "self_hosted"): (130, 13),
    ("search", "external"): (1000, 100),
    ("support", "external"): (2000, 200),
}


def read_capture(estate, **source):
    estate.serve(CAPTURE_DAY, requests={"model": "hosted_vllm/*"})
    estate.settings["external_models"] = [{"name": "api", "requests": {"model_id": "ext-1"}}]
    estate.settings["gateways"] = [{"name": "g1", **source}]
    rows = estate.run(CAPTURE_DAY).sql("select team, hosting, input_tokens, output_tokens from token_cost")
    return {row[:2]: row[2:] for row in rows}


def assert_private(estate):
    stored = estate.stored_text()
    assert "hosted_vllm" in stored
    for secret in ("CANARY", "alice@example.com", "b3d9b8ce520f987cb181", "u-alice"):
        assert secret not in stored


@pytest.mark.parametrize(
    ("files", "keeps_both_of_one_id"),
    [
        ("api/spend_logs_v2_page*.json", False),
        ("spend_logs_table.csv", False),
        ("spend_rows.jsonl", True),
        ("standard_logging.jsonl", True),
        ("variants/spend_rows_store_prompts.jsonl", True),
        ("variants/standard_logging_redacted.jsonl", True),
    ],
)
def test_real_captures(estate, shared, files, keeps_both_of_one_id):
    expected = CAPTURED | ({("support", "self_hosted"): (110 + 170, 21 + 17)} if keeps_both_of_one_id else {})
    assert read_capture(estate, files=f"{shared}/sources/gateway/samples/litellm-1.108.22/{files}") == expected
    assert estate.one("select sum(cached_tokens) from token_cost") == 900
    assert estate.one("select sum(external_token_cost) from team_cost") == pytest.approx(0.00063 * 0.5)
    assert estate.one("select input_tokens from gateway_requests where outcome = 'health_check'") == 100
    assert_private(estate)


def test_the_table_and_a_file_of_the_same_rows_are_copies(estate, shared):
    folder = shared / "sources/gateway/samples/litellm-1.108.22"
    both = read_capture(estate, files=[f"{folder}/spend_logs_table.csv", f"{folder}/spend_rows.jsonl"])
    assert both["search", "self_hosted"] == CAPTURED["search", "self_hosted"]


def test_s3_folders_and_callback_arrays(estate, shared):
    folder = shared / "sources/gateway/samples/litellm-1.108.22"
    objects = [json.loads(path.read_text()) for path in folder.glob("s3/*/*/*.json")]
    objects += json.loads((folder / "variants/generic_api_post_body.json").read_text())
    read_capture(estate, files=[f"{folder}/s3/litellm/{{date}}", f"{folder}/variants/generic_api_post_body.json"])
    distinct = {(record["id"], record["startTime"]): record["prompt_tokens"] for record in objects}
    expected = (len(distinct), sum(distinct.values()))
    assert estate.one("select sum(requests), sum(input_tokens) from token_use") == expected
    assert estate.one("select sum(requests) from gateway_requests") == len(objects)
    assert_private(estate)


def through_api(estate, rows, *days, **quirks):
    estate.serve(*days)
    with servers.serving(servers.litellm(rows, **quirks)) as server:
        estate.settings["gateways"] = [{"name": "g1", "url": server.url}]
        return estate.run(*days)


def test_a_day_of_more_than_10000_requests_with_ties_and_edges(estate):
    times = [moment(0) + timedelta(seconds=7 * number) for number in range(12_000)]
    times += [moment(9) + timedelta(milliseconds=number // 3) for number in range(2500)]
    times += [moment(24) - timedelta(milliseconds=1)]
    outside = [moment(24), moment(0) - timedelta(milliseconds=1)]
    rows = [spend_row(number, at=at, tokens=(number, 1)) for number, at in enumerate(times + outside)]
    assert through_api(estate, rows).one("select sum(requests), sum(input_tokens) from token_use") == (
        14_501,
        14_500 * 14_501 // 2,
    )


def test_an_old_proxy_with_pages_of_100(estate):
    rows = [spend_row(number, at=moment(number / 20)) for number in range(400)]
    assert through_api(estate, rows, largest_page=100).one("select sum(requests) from token_use") == 400


def test_rows_that_paging_cannot_reach_fail_the_day(estate):
    stuck = [spend_row(number, at=moment(9)) for number in range(3)]

    def answer(request):
        holds_them = request.params["start_date"] <= f"{DAY} 09:00:00" <= request.params["end_date"]
        return 200, {"data": stuck[:2] * (holds_them and request.params["page"] == "1"), "total": 3 * holds_them}

    estate.heartbeat()
    with servers.serving(answer) as server:
        estate.settings["gateways"] = [{"name": "g1", "url": server.url}]
        with pytest.raises(SourceError, match="only 2 of the 3 requests"):
            estate.run()


def test_an_empty_answer_is_a_quiet_day_only_if_the_log_reaches_back(estate):
    days = [DAY, NEXT_DAY, "2026-03-04"]
    through_api(estate, [spend_row(1, at=moment(36))], *days)
    statuses = estate.sql("select status from coverage where kind = 'gateway' order by day")
    assert statuses == [("missing",), ("complete",), ("complete",)]


def test_a_key_that_sees_only_some_teams_is_refused(estate):
    """As LiteLLM answers a user who is no admin: their own rows, and 403 for a team that is not theirs."""
    own_rows = servers.litellm([spend_row(1, at=moment(9))])
    estate.heartbeat()
    with servers.serving(lambda request: (403, {}) if "team_id" in request.params else own_rows(request)) as server:
        estate.settings["gateways"] = [{"name": "g1", "url": server.url}]
        with pytest.raises(SourceError, match=r"Gateway g1: the key may not read every team's .* proxy_admin_viewer"):
            estate.run()
    assert not list(estate.root.glob("data/inputs/request/*/*"))


def test_a_gateways_error_text_is_never_repeated(estate):
    estate.heartbeat()
    with servers.serving(lambda _: (500, {"error": "CANARY prompt"})) as server:
        estate.settings["gateways"] = [{"name": "g1", "url": server.url, "retries": 0}]
        outcome = estate.cli_run()
    assert (outcome.code, "Gateway g1" in outcome.err, "CANARY" in outcome.err) == (1, True, False)


def test_late_rows_are_added_and_a_thinner_log_erases_nothing(estate):
    estate.serve()
    estate.request(tokens=(1, 0))
    estate.request(tokens=(10, 0))
    estate.run().request(tokens=(100, 0))
    estate.log().pop(0)
    estate.log()[0]["prompt_tokens"] = 20
    assert estate.run().one("select sum(input_tokens) from token_use") == 121
    assert estate.run(replace_inputs=True).one("select sum(input_tokens) from token_use") == 120


def test_addresses_and_keys_are_kept_out_of_every_field(estate):
    estate.serve()
    key = "sk-CANARY0123456789"
    estate.request(
        team="CANARY@example.com", team_id="t-1", request_tags=["a", "CANARY@example.com", "CANARY%40example.com", key]
    )
    estate.request(team=None, team_id="CANARY@example.com", request_id="CANARY")
    estate.request(api_base=f"https://me:{key}@llm.serving/v1?key={key}")
    estate.request(status="failure", model="CANARY typed this", request_tags=["CANARY"])
    teams = sorted(estate.run().teams("self_hosted_token_cost"))
    assert (teams[0][:7], teams[1:]) == ("masked-", ["search", "t-1"])
    assert "canary" not in estate.stored_text().lower()


def lines(count):
    return [json.dumps(spend_row(number, at=moment(1))) for number in range(count)]


def test_malformed_lines_are_counted_and_placed_without_their_content(estate):
    estate.serve()
    estate.log()
    estate.write()
    bad = [
        '{"prompt": "CANARY',
        json.dumps(spend_row(-1, at=moment(1), tokens=(-5, 0))),
        "[1, 2]",
        '{"a":' + "[" * 10**5,
    ]
    estate.put(LOG, "\r\n".join([*lines(500)[:10], "", *bad, *lines(500)[10:]]))
    assert estate.run(write=False).one("select sum(requests) from token_use") == 500
    message = estate.one("select message from findings where code = 'malformed_lines'")
    assert message == f"4 records could not be read and were left out: {LOG} line 12, 13, 14."
    estate.put(LOG, "\n".join([*lines(50), *bad, ""]))
    with pytest.raises(SourceError, match=f"4 of 54 records .* {LOG} line 51, 52, 53") as failure:
        estate.run(write=False)
    assert "CANARY" not in str(failure.value) + estate.stored_text()


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(lines(2000))[:-40].encode(),
        gzip.compress("\n".join(lines(2000)).encode())[:-500],
        gzip.compress("\n".join(lines(2000)).encode())[:-8] + bytes(8),
        gzip.compress(b"")[:10] + b"\xff" * 100,
        f"[{','.join(lines(5))}".encode(),
        f'{{"data": [{",".join(lines(5))}'.encode(),
        b"request_id,startTime,prompt_tokens,completion_tokens\na,2026-03-02 01:00:00,10",
    ],
    ids=["lines", "gzip", "checksum", "deflate", "array", "page", "csv"],
)
def test_a_file_that_is_cut_off_fails_its_own_day_only(estate, content):
    estate.serve(DAY, NEXT_DAY)
    estate.request(day=NEXT_DAY)
    estate.put(LOG, content)
    assert estate.run(NEXT_DAY).one("select sum(requests) from token_use") == 1
    with pytest.raises(SourceError, match=f"{DAY}.jsonl is cut off"):
        estate.run()


def test_a_line_beyond_the_limit_is_refused(estate, monkeypatch):
    monkeypatch.setattr(records, "MAX_LINE_BYTES", 2**20)
    estate.heartbeat()
    estate.settings["gateways"] = [{"name": "g1", "files": LOG}]
    estate.put(LOG, gzip.compress(f'{lines(1)[0]}\n{{"a": "{"x" * 9 * 2**20}"}}\n'.encode()))
    with pytest.raises(SourceError, match="line 2: longer than 1 MiB"):
        estate.run()


def test_lines_that_straddle_blocks_are_whole(estate):
    estate.serve()
    for _ in range(300):
        estate.request(messages="é" * 10_001)
    assert estate.run().one("select sum(requests) from token_use") == 300
