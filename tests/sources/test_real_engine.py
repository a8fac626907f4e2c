"""llama.cpp behind LiteLLM and scraped by Prometheus, all real, from `finops init` to the tokens that were sent."""

import re
from pathlib import Path

import pytest

from finops.common.days import DAY, now
from tests.starter.test_from_a_cluster import drafted, fill_in
from tests.support import llama, servers
from tests.support.estate import Estate, finops, near

HOOKS = Path(servers.__file__).with_name("litellm_hooks.py")


def ask(url, team, written, text):
    body = {"model": "tiny", "max_tokens": written, "messages": [{"role": "user", "content": f"CANARY {text}"}]}
    headers = {"Authorization": f"Bearer sk-{team}"}
    answer = servers.client.post(f"{url}/v1/chat/completions", json=body, headers=headers, timeout=300)
    usage = answer.raise_for_status().json()["usage"]
    assert usage["completion_tokens"] == written
    return usage["prompt_tokens"], usage["prompt_tokens_details"]["cached_tokens"]


@pytest.mark.early
def test_the_tokens_that_were_sent_with_and_without_the_gateway(tmp_path, clock):
    model, port, root = llama.write_model(tmp_path / "tiny.gguf"), servers.free_port(), tmp_path / "costs"
    deployment = {"model": "hosted_vllm/tiny", "api_base": f"http://127.0.0.1:{port}/v1"}
    days, log, sent = {str(now().date())}, tmp_path / "calls.jsonl", []
    with llama.scraping(port, tmp_path / "db") as prometheus:
        with servers.real_litellm({"tiny": deployment}, HOOKS, tmp_path) as gateway:
            # The engine is restarted in between, and so counts from zero again.
            for team, lengths in {"search": [40, 25, 35], "support": [20, 30]}.items():
                with llama.real_llama(model, port):
                    llama.wait_for_a_scrape(prometheus)
                    sent += [ask(gateway, team, length, "word " * length) for length in lengths]
                    llama.wait_for_a_scrape(prometheus)
            servers.wait_until(lambda: log.exists() and log.read_text().count("\n") == 5, "its log")
        days.add(str(now().date()))
        prompts, cached = map(sum, zip(*sent, strict=True))
        assert 0 < cached < prompts

        assert "Models drafted from their engines: tiny." in finops("init", root, "--prometheus", prometheus).out
        assert drafted(root, "finops.yaml")["models"] == [
            {"name": "tiny", "pods": {"namespace": "serving", "workload": "tiny"}}
        ]
        fill_in(root)
        clock(now() + DAY)
        estate = Estate.existing(root)
        ran = estate.cli("run", "--from", min(days), "--to", max(days))
        assert re.search(r"^tiny .* at most [\d.,]+ ", ran.out, re.MULTILINE), ran
        counted = "select sum(input_tokens), sum(output_tokens), min(counted_by) from model_cost"
        # This build has no counter of cached tokens, so its price is an upper bound.
        assert estate.one(counted) == (prompts - cached, 150, "engine")
        assert estate.teams("self_hosted_token_cost") == {}

        estate.settings["gateways"] = [{"name": "g1", "files": str(log)}]
        estate.settings["models"][0] |= {"requests": {"model_id": "tiny"}, "engine_metrics": {"pod": "tiny-*"}}
        estate.run(*days, depth="on_demand")
    assert estate.one(counted) == (prompts, 150, "gateway")
    assert estate.one("select sum(more_input), sum(more_output) from engine_balance") == (0, 0)
    paid = estate.teams("self_hosted_token_cost")
    assert sorted(paid) == ["search", "support"]
    assert sum(paid.values()) == near(estate.one("select sum(serving_cost) from model_cost"), 1e-9)
    assert "CANARY" not in estate.stored_text()
    estate.release()
