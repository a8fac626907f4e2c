"""A model's page, its explanation and its plans, on two days of different months."""

import html
import json
import re

import pytest
from bs4 import BeautifulSoup

from tests.support.engines import Engine, M, call, replica, time_out, worked_day
from tests.support.estate import Estate, near
from tests.support.portal import serving_portal, viewer

pytestmark = pytest.mark.xdist_group("model page")

EARLIER, LATER = "2026-02-28", "2026-03-01"
SPEECH = "<b>speech</b>/v1"


def two_months_of_a_model(root):
    """In February a GPU at 1 serves 10M input tokens and 10M output. In March it serves the worked day's 30M and 10M.
    The model `wide` goes from one GPU at 1 to two at 2, and from 12M input tokens to 6M input and 12M output."""
    estate = Estate(root)
    estate.settings |= {"start": EARLIER, "until": "2026-03-02", "portal": {"proxy": {}, "admins": ["finance"]}}
    estate.settings["teams"] = {"directory": {"ant": {"viewers": ["ants"]}}}
    estate.hardware["classes"]["dear"] = estate.hardware["classes"]["box"] | {"capex": {"all": 288 * 3650}}
    estate.nodes.append("c1,n2,dear,lab,2026-01-01,,,")
    estate.serve(EARLIER, LATER, target={"ttft_ms": 1000, "tpot_ms": 75})
    estate.settings["models"] += [
        {"name": "wide", "pods": {"namespace": "wide"}},
        {"name": SPEECH, "pods": {"namespace": "speech"}, "requests": {"model_id": "speech"}},
    ]
    prices = {"input": 2, "output": 10}
    estate.settings["external_models"] = [{"name": "api", "requests": {"model_id": "ext"}, "prices_per_1m": prices}]
    estate.request(day=EARLIER, team="ant", tokens=(10 * M, 10 * M))
    worked_day(estate, LATER)
    estate.request(day=LATER, team="ant", tokens=(5 * M, 0))
    estate.request(day=LATER, team="zebra", tokens=(25 * M, 10 * M))
    time_out(estate, team="ant", lasted=12.5, day=LATER)
    time_out(estate, team="zebra", lasted=777, day=LATER)
    estate.pod("speech", gpus=1, team="platform", day=LATER)
    call(estate, "ant", model_id="speech", usage={"seconds": 600}, day=LATER)
    for day, node, gpus, tokens in (EARLIER, "n1", 1, (500_000, 0)), (LATER, "n2", 2, (250_000, 500_000)):
        estate.pod("wide", node=node, gpus=gpus, team="platform", day=day)
        Engine(estate, "wide", namespace="wide", day=day).counts(input=tokens[0], output=tokens[1], start=0)
    return estate.run(EARLIER, LATER)


@pytest.fixture(scope="module")
def served(built_once):
    return built_once(two_months_of_a_model)


@pytest.fixture(scope="module")
def address(served):
    with serving_portal(served.root) as url:
        yield url


def words(page):
    return " ".join(html.unescape(re.sub(r"<style.*?</style>|<[^>]+>", " ", page, flags=re.DOTALL)).split())


def test_an_admin_sees_what_the_overviews_page_of_the_model_has(served, address):
    page = words(viewer(address, "finance").get("/model?model=llm").text)
    saved = words((served.root / "focus_exports/2026-03/models/llm/model.html").read_text())
    for text in [
        "1M tokens 0.600 Measured",
        "1M tokens at capacity 0.250 A replica served 4,000,000 tokens in an hour that met the target. Measured",
        "It holds for that hour's mix: 75 % input, 25 % output.",
        "The weights are assumed",
        "Measured weight of an output token unknown It needs the engine's prefill time",
        "Why 1M tokens went from 1.2000 in February 2026 to 0.6000",
        "Price by day",
        "22 hours met the target and 2 missed it",
        "Sun, 20:00: 67 %",
        "Sun 1 from 0 to 22; 2 from 22 to 24",
        # Three quarters at 1 and one at 5.
        "api 2.000 prices from the settings",
        "zebra 1 777.0",
    ]:
        assert text in page
        assert text in saved
    assert 'href="models/llm/model.html"' in (served.root / "focus_exports/2026-03/index.html").read_text()


def test_a_caller_sees_only_its_own_traffic(address):
    ant = viewer(address, "ants")
    tables = BeautifulSoup(ant.get("/models").text, "html.parser")
    [link] = {tables.select_one(f"#{table} a[href*='model=llm']")["href"] for table in ("models", "tokens")}
    assert link.startswith("/model?")
    page = words(ant.get(link).text)
    # Its 5M of 55M weighted tokens cost 24 / 11.
    for text in ["100 % input 0.436 2.18", "The weights of input and output are assumed", "api 1.000", "ant 1 12.5"]:
        assert text in page
    for text in ["zebra", "777", "capacity", "Latency", "Load by", "0.600", "platform"]:
        assert text not in page
    assert ant.get("/api/load").status_code == 403
    assert "Choose one model" in ant.get("/model?model=wide").text
    assert [row["team"] for row in ant.get("/api/timeouts").json()["rows"]] == ["ant"]


def test_a_model_without_tokens_names_its_unit_everywhere(served, address):
    march = served.root / "focus_exports/2026-03"
    [saved] = (path.read_text() for path in march.glob("models/*speech*/model.html"))
    live = viewer(address, "ants").get("/model", params={"model": SPEECH}).text
    for page in saved, live, (march / "teams/ant/showback.html").read_text():
        assert "<b>speech" not in page
        assert "600 seconds of audio" in words(page)
        assert "0.040000 a second of audio" in words(page)
    statement = words((march / "teams/ant/showback.html").read_text())
    assert "weights assumed" in statement
    assert "Calls that timed out" in statement
    assert "0.040000 a second of audio" in served.cli("explain", "--model", SPEECH).out
    assert "0.040000 a second of audio" in served.cli("report", "tokens").out


def test_a_change_of_price_is_split_into_hardware_hours_volume_and_mix(served):
    asked = ("explain", "--model", "wide", "--against", "2026-02")
    change = json.loads(served.cli(*asked, "--json").out)["against"]["price_per_1m"]
    # 24 for 12M is 2. Dearer cards make it 4, and twice as many 8. 36M weighted tokens for 12M make that 8 / 3.
    # Each token now weighs 2, so 18M cost 96, or 16 / 3 for 1M.
    expected = {"earlier_price": 2, "hardware": 2, "hours_held": 4, "volume": 8 / 3 - 8, "mix": 8 / 3, "price": 16 / 3}
    assert {name: change[name] for name in expected} == near(expected)
    assert re.search(r"Hours held .* \+4.0000", served.cli(*asked).out)


def test_plans_take_the_tokens_a_second_from_the_shown_capacity(served):
    def plan(*arguments):
        outcome = served.cli("plan", *arguments, "--month", "2026-03", "--json")
        assert outcome.code == 0, outcome.err
        answer = json.loads(outcome.out)
        return answer, {one["name"]: one["value"] for one in answer["assumptions"]}

    # The peak is 6M an hour, a quarter of it output, and a GPU has shown 4M.
    answer, inputs = plan("size", "--model", "llm")
    assert (answer["gpus"], answer["nodes"], answer["peak_tokens_per_second"]) == (2, 1, near(1.5 * M / 3600))
    assert (inputs["requests_per_day"], inputs["tokens_per_second"]) == near((40_000, M / 3600))
    assert plan("size", "--model", "llm", "--requests-per-day", "80000")[0]["gpus"] == 3
    assert plan("size", "--model", "wide", "--tokens-per-second", "50", "--max-utilisation", "1")[0]["gpus"] == 3
    for arguments, cure in {
        ("--model", "lmm"): "Did you mean 'llm'?",
        ("--model", "wide"): "Give --tokens-per-second, or have Prometheus scrape its engine",
        ("--model", "llm", "--class", "dear"): "llm ran on box, which says nothing of its speed on dear",
    }.items():
        outcome = served.cli("plan", "size", *arguments, "--month", "2026-03")
        assert (outcome.code, cure in outcome.err) == (2, True), outcome
    assert plan("tco", "--class", "box")[1]["tokens_per_second"] == near(4 * M / 3600)


def test_sizing_holds_for_the_months_mix_and_all_its_hours(estate):
    names = ("mixed", "office", "crowded")
    estate.settings["models"] = [{"name": name, "pods": {"workload": name}} for name in names]
    for name in names:
        replica(estate, name, hours=range(6) if name == "office" else range(24))
    # Its busiest hour writes next to nothing.
    Engine(estate, "mixed").counts(input=[30 * M] + [M] * 23, output=[1000] + [M] * 23).gauges(waiting=0)
    Engine(estate, "office", hours=(0, 6)).counts(input=M, output=M, requests=1000).gauges(waiting=0)
    Engine(estate, "crowded").counts(input=[1000] + [M] * 23, output=0, start=0).gauges(waiting=[0] + [5] * 23)
    estate.run()
    mixed, office, crowded = (estate.cli("plan", "size", "--model", name, "--json") for name in names)
    assert [json.loads(one.out)["gpus"] for one in (mixed, office)] == [1, 1]
    assert {one["name"]: one["value"] for one in json.loads(office.out)["assumptions"]}["requests_per_day"] == 6000
    assert "can serve between 1,000 and 1,000,000 tokens an hour" in crowded.err
