"""`finops doctor`, and that its advice works when pasted."""

import textwrap

import pytest
import yaml

from tests.support import servers
from tests.support.bills import charge, deliver
from tests.support.engines import Engine, M, replica
from tests.support.estate import DAY, finops, moment, near
from tests.support.kubernetes import scraped_node, scraped_pod


def doctor(estate, *arguments):
    estate.write()
    return estate.cli("doctor", *arguments)


def advice_after(outcome, text):
    lines = outcome.out[outcome.out.index(text) :].splitlines()[1:]
    block = next(index for index, line in enumerate(lines) if not line.startswith(" " * 10))
    return yaml.safe_load(textwrap.dedent("\n".join(lines[:block])))


def test_from_init_to_a_first_run(estate, clock):
    day = "2026-12-31"
    clock(moment(36, day))
    estate.pod("job", gpus=1, team="a", day=day)

    def rows(kind, asked, hour):
        large = {"cpuCores": 96, "ramBytes": 503 * 2**30}
        assets = {name: asset | large for name, asset in estate.assets("c1", asked, hour).items()}
        return estate.rows["c1", asked, hour] if kind == "allocation" else assets

    finops("init", estate.root)
    settings, pricing = estate.root / "finops.yaml", estate.root / "pricing"
    with servers.serving(servers.opencost(rows)) as server:
        settings.write_text(settings.read_text().replace("http://localhost:9003", server.url))
        outcome = estate.cli("doctor", "--draft-nodes")
        assert outcome.code == 1
        assert "nodes.csv does not have n1 in service" in outcome.out
        assert "main/gpu-01 (221.83 EUR a day) is in nodes.csv and not in the cluster" in outcome.out
        assert not (estate.root / "data").exists()
        assert (pricing / "nodes.draft.csv").read_text().splitlines()[1] == f"main,n1,h100-4x,madrid,{day},"
        (pricing / "nodes.draft.csv").replace(pricing / "nodes.csv")
        assert estate.cli("doctor").code == 0
        assert estate.cli("run").code == 0
    assert estate.gpu_hours("job")[0] == 24


def test_reach_credentials_and_retention(estate, monkeypatch):
    monkeypatch.setenv("KEY", "wrong")
    estate.settings["start"] = "2026-02-01"
    estate.heartbeat()
    opencost = servers.opencost(lambda kind, day, hour: estate.rows["c1", day, hour] if kind == "allocation" else {})
    with servers.serving(opencost) as cluster, servers.serving(servers.litellm([], key="right")) as gateway:
        estate.cluster["opencost"] = {"url": cluster.url}
        estate.cluster["prometheus"] = {"url": f"http://127.0.0.1:{servers.free_port()}", "retries": 0}
        estate.settings["gateways"] = [{"name": "g1", "url": gateway.url, "api_key_env": "KEY"}]
        outcome = doctor(estate, "--day", DAY)
    assert outcome.code == 1
    for text in ("opencost/c1 has nothing for 2026-02-01", "cannot be reached", "HTTP 401. Check the key in KEY"):
        assert text in outcome.out


@pytest.mark.on_demand
def test_the_suggested_yaml_mends_the_run(estate):
    estate.pod("qwen-8b", namespace="serving", gpus=1)
    estate.request(model="hosted_vllm/Qwen/Qwen3-8B", model_id="q[1]", spend=5)
    estate.request(model="openai/gpt", model_id="ext", api_base="https://vendor.example", spend=2, team="support")
    outcome = doctor(estate)
    assert outcome.code == 0
    estate.settings |= advice_after(outcome, "Pods in c1/serving have no team (24.00 EUR a day)")
    estate.settings |= advice_after(outcome, "Requests for qwen3-8b match no model")
    estate.settings |= advice_after(
        outcome, "Requests for gpt match no model (1,000 tokens; the gateway's spend is 2.00 USD"
    )
    assert estate.run().teams() == near({"search": 24, "support": 1, "__idle__": 120})
    assert estate.teams("serving_offset") == near({"team": -24})
    assert "Every request has a model" in doctor(estate).out


def test_selectors_that_match_nothing_and_quirks(estate):
    estate.serve(requests={"model_id": "typo"})
    estate.settings["teams"] = {"rules": [{"team": "a", "namespace": "servnig"}]}
    estate.hardware["classes"]["box"]["gpus"] = 8
    estate.request()
    estate.dcgm(50, metric="DCGM_FI_DEV_GPU_UTIL")
    outcome = doctor(estate)
    assert advice_after(outcome, "A rule of team a (namespace servnig) matches nothing") == {"namespace": "serving"}
    assert advice_after(outcome, "its pods' 12.00 EUR a day stay with their owners") == {
        "requests": {"model_id": ["llm-1"]}
    }
    for text in ("reports gpus 4, not 8", "GPU_UTIL stands in", "no card names a pod"):
        assert text in outcome.out


def test_shared_costs_that_land_on_small_nodes_or_miss_leased_ones(estate):
    estate.hardware["classes"]["box"]["power_kw"] = 9
    estate.hardware["classes"]["cpu"] = {"cpu_cores": 10, "ram_gib": 100, "power_kw": 0.5, "opex_per_month": {"a": 1}}
    estate.nodes += ["c1,s1,cpu,lab,2026-01-01,,,", "c1,s2,cpu,lab,2026-01-01,,,"]
    lines = estate.hardware["sites"]["lab"]["shared_opex_per_year"] = {
        "colocation": [{"from": "2026-01-01", "value": "219000 USD"}],
        "staff": {"amount": 1095, "by": "node"},
        "insurance": {"amount": 365, "by": "capex"},
    }
    estate.heartbeat()
    outcome = doctor(estate, "--day", DAY)
    assert (
        "colocation at lab (300.00 EUR a day) is split equally. 67% of it lands on small nodes (2 of 3)" in outcome.out
    )
    assert "they would bear 30.00 a day, not 200.00" in outcome.out
    assert "staff at lab" not in outcome.out
    assert "Nothing of insurance at lab reaches s1, s2: it goes by capex" in outcome.out
    lines |= advice_after(outcome, "colocation at lab")["sites"]["lab"]["shared_opex_per_year"]
    estate.run(depth="on_demand")
    assert estate.one("select sum(site_opex_cost) from node_price where node = 'n1'") == near(270 + 1 + 1)


def test_opencost_is_compared_with_kube_state_metrics(estate):
    """A card costs 1 an hour, and five cores 0.50. Only OpenCost has the pod with the cores."""
    estate.pod("card", gpus=1, team="a")
    estate.pod("cores", cores=5, team="a", hours=range(18))
    scraped_node(estate)
    scraped_pod(estate, "card", gpus=1, team="a", hours=(-1, 25))
    advice = " ".join(doctor(estate, "--day", DAY).out.split())
    assert "(33.00 EUR in all) by OpenCost, and 24.00 GPU-hours (24.00 EUR in all) by kube-state-metrics" in advice
    assert "differ in 1 of 2 namespaces" in advice
    assert "cores 0.00 0.00 9.00 0.00" in advice


def test_a_mistyped_dimension_or_reserving_team(estate):
    estate.settings["dimensions"] = ["product", {"name": "customer", "label": "custmer", "gateway_tag": "customer:"}]
    estate.settings["reservations"] = [{"team": team, "class": "box", "gpus": 1} for team in ("reserch", "research")]
    estate.serve()
    estate.request(request_tags=["customer:acme"])
    estate.pod("train", gpus=1, team="research", labels={"product": "chat", "customer": "acme"})
    estate.write()
    said = " ".join(estate.cli("doctor", "--day", DAY).out.split())
    assert "has the label custmer, so pods have no customer" in said
    assert "reserch has a reservation, but is not in teams.directory and ran nothing. Did you mean 'research'?" in said
    assert (said.count("so pods have"), said.count("so tokens have"), said.count("has a reservation")) == (1, 0, 1)


def test_bills_are_read_and_rows_without_a_team_get_a_rule(estate):
    estate.heartbeat()
    deliver(estate, charge(5), charge(7, tags={"team": "a"}, account="9"))
    estate.settings["bills"].append({"name": "lost", "files": "nowhere"})
    estate.write()
    shown = " ".join(estate.cli("doctor", "--day", DAY).out.split())
    assert "bill/cloud: 2026-03 has 12.00 EUR effective cost (rows: 2, days: 1)" in shown
    assert "Rows of the bill cloud/0123 have no team" in shown
    assert "bill/lost has no rows at all for 2026-03 or 2026-02. Check the files nowhere" in shown
    assert not (estate.root / "data/inputs").exists()


def test_models_are_drafted_from_their_engines_and_get_their_requests(estate):
    replica(estate, "chat")
    replica(estate, "embed")
    Engine(estate, "chat", model_name="org/Chat-8B").counts(input=6 * M, output=3 * M)
    Engine(estate, "embed", kind="llamacpp").counts(input=M, output=0, start=0)
    Engine(estate, None, instance="192.0.2.9:8000", model_name="stray").counts(input=M, output=M)
    estate.request(model="hosted_vllm/org/Chat-8B", model_id="chat-1", tokens=(144 * M, 72 * M))
    outcome = doctor(estate)
    assert "The series of stray name no pod or job" in outcome.out
    assert "match no model" not in outcome.out
    [chat], [embed] = (advice_after(outcome, f"The engine of {name} is")["models"] for name in ("org/Chat-8B", "embed"))
    assert chat == {
        "name": "chat-8b",
        "pods": {"namespace": "serving", "workload": "chat"},
        "requests": {"model_id": ["chat-1"]},
    }
    estate.settings["models"] = [chat, embed]
    prices = dict(estate.run(depth="on_demand").sql("select model, cost_per_1m_tokens from model_cost"))
    assert prices == near({"chat-8b": 24 / 216, "embed": 1})

    # A model that `init` drafted has no requests yet.
    estate.request(model="openai/embed", model_id="e-1", api_base="http://embed.serving.svc:8080")
    assert advice_after(doctor(estate), "Requests for model embed") == {"requests": {"model_id": ["e-1"]}}
