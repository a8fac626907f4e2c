"""LiteLLM's real proxy, and its table on a real PostgreSQL."""

import json
import os
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
import yaml

from finops.common.errors import SourceError
from tests.planning.test_price_export import export
from tests.sources.test_litellm import CAPTURED, assert_private, read_capture
from tests.sources.test_request_details import KEY, OWNERS, USER, fetch
from tests.support import servers
from tests.support.estate import near

COLUMN_TYPES = {"spend": "double precision", "startTime": "timestamp(3)", "metadata": "jsonb", "request_tags": "jsonb"}
COLUMN_TYPES |= {"prompt_tokens": "integer", "completion_tokens": "integer"}


@pytest.fixture
def postgres():
    with servers.real_postgres() as address:
        yield address


@pytest.mark.on_demand
def test_the_table_read_directly(estate, shared, postgres, monkeypatch):
    export = (shared / "sources/gateway/samples/litellm-1.108.22/spend_logs_table.csv").read_text()
    columns = ", ".join(f'"{name}" {COLUMN_TYPES.get(name, "text")}' for name in export.partition("\n")[0].split(","))
    with psycopg.connect(postgres) as connection:
        connection.execute(f'create schema proxy; create table proxy."LiteLLM_SpendLogs" ({columns})')
        with connection.cursor().copy('copy proxy."LiteLLM_SpendLogs" from stdin (format csv, header)') as copy:
            copy.write(export)
        as_strings = "set metadata = to_jsonb(metadata::text) where prompt_tokens > 500"
        connection.execute(f'update proxy."LiteLLM_SpendLogs" {as_strings}')
    monkeypatch.setenv("LITELLM_DB", f"{postgres}?schema=proxy&connection_limit=10")
    assert read_capture(estate, database_url_env="LITELLM_DB", retries=0) == CAPTURED
    assert estate.one("select sum(cached_tokens) from token_cost") == 900
    assert estate.one("select count(duration_ms) > 0 from read_request")
    assert_private(estate)
    assert [row[:2] for row in fetch(estate, KEY, USER, day="2026-12-25")] == OWNERS
    for address, expected in {postgres: "has no table LiteLLM_SpendLogs", f"{postgres}x": "cannot be read"}.items():
        monkeypatch.setenv("LITELLM_DB", address)
        with pytest.raises(SourceError, match=f"the database in LITELLM_DB {expected}") as failure:
            estate.run(write=False)
        assert "CANARY" not in str(failure.value)


@pytest.mark.on_demand
def test_the_table_and_a_file_of_the_same_rows_are_read_alike(estate, postgres, monkeypatch):
    estate.serve()
    estate.settings["dimensions"] = [USER]
    poll = {"user_api_key_team_id": "b", "internal_call_origin": "background_response_cost_poll"}
    for metadata, call_type, status in [
        ({"user_api_key_team_id": "a", "user_api_key_user_id": "ann"}, "acompletion", "success"),
        (poll, "aget_responses", "success"),
        ({"user_api_key_team_id": "c", "error_information": {"error_code": "400"}}, "acompletion", "failure"),
    ]:
        estate.request(team=None, tokens=(100, 10), user="", metadata=metadata, call_type=call_type, status=status)
    # Only the note of where an id came from may differ.
    read = "select * exclude (id_source) from read_request order by all"
    from_file = estate.run().sql(read)
    columns = ", ".join(f'"{name}" {COLUMN_TYPES.get(name, "text")}' for name in estate.log()[0])
    with psycopg.connect(postgres) as connection:
        connection.execute(f'create table "LiteLLM_SpendLogs" ({columns})')
        rows = 'select * from json_populate_recordset(null::"LiteLLM_SpendLogs", %s)'
        connection.execute(f'insert into "LiteLLM_SpendLogs" {rows}', [json.dumps(estate.log())])
    monkeypatch.setenv("LITELLM_DB", postgres)
    estate.settings["gateways"] = [{"name": "g1", "database_url_env": "LITELLM_DB"}]
    assert estate.run(replace_inputs=True).teams("self_hosted_token_cost") == near({"a": 12, "b": 12})
    assert estate.sql(read) == from_file


def completion(request):
    usage = {"prompt_tokens": 1000, "completion_tokens": 200, "total_tokens": 1200}
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "CANARY answer"}}
    answer = {"id": f"chatcmpl-{os.urandom(8).hex()}", "object": "chat.completion", "created": 1, "model": "m"}
    return 200, answer | {"choices": [choice], "usage": usage | {"prompt_tokens_details": {"cached_tokens": 500}}}


@pytest.mark.early
def test_what_the_real_proxy_logs_is_priced(estate, shared, tmp_path, clock):
    hooks = shared / "sources/gateway/samples/harness/hooks.py"
    logs = [tmp_path / "spend_rows.jsonl", tmp_path / "standard_logging.jsonl"]
    days = {str(datetime.now(UTC).date())}
    # An earlier month at a set price, whose export configures the proxy.
    estate.serve(price_per_1m_weighted_tokens=1000)
    estate.request(model="hosted_vllm/m", team="earlier")
    with servers.serving(completion) as backend:
        prices = {"input_cost_per_token": 0.002, "cache_read_input_token_cost": 0.001, "output_cost_per_token": 0.01}
        exported = yaml.safe_load((export(estate.run()) / "litellm/g1.yaml").read_text())["model_list"][0]
        deployments = {"llm-1": exported["litellm_params"], "ext": {"model": "openai/m", "api_key": "CANARY", **prices}}
        deployments = {name: params | {"api_base": backend.url} for name, params in deployments.items()}
        with servers.real_litellm(deployments, hooks, tmp_path) as url:
            for team, model in [("search", "llm-1")] * 3 + [("support", "llm-1"), ("support", "ext")]:
                body = {"model": model, "messages": [{"role": "user", "content": "CANARY prompt"}]}
                headers = {"Authorization": f"Bearer sk-CANARY-{team}"}
                servers.client.post(
                    f"{url}/v1/chat/completions", json=body, headers=headers, timeout=60
                ).raise_for_status()
            servers.wait_until(
                lambda: all(log.exists() and log.read_text().count("\n") >= 5 for log in logs), "its logs"
            )
    days.add(str(datetime.now(UTC).date()))
    clock(datetime.now(UTC) + timedelta(days=1))
    logged = [row["spend"] for row in map(json.loads, logs[0].read_text().splitlines()) if row["model_id"] == "llm-1"]
    assert logged == near([1.05] * 4)
    estate.pod("serving", gpus=1, team="platform", day=min(days))
    estate.heartbeat(*days)
    estate.settings["external_models"] = [{"name": "api", "requests": {"model_id": "ext"}}]
    for log in logs:
        estate.settings["gateways"] = [{"name": "g1", "files": str(log)}]
        estate.run(*days, depth="on_demand", replace_inputs=True)
        # A request weighs 500 + 50 + 500 tokens, and costs the vendor 1 + 0.5 + 2 USD.
        assert estate.teams("self_hosted_token_cost") == near({"earlier": 1, "search": 3.15, "support": 1.05})
        assert estate.teams("external_token_cost") == near({"support": 1.75})
        assert_private(estate)
