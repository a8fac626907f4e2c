"""What a source is known to lack in an open month is asked for again."""

import json
import shutil
from datetime import date

import pytest

from finops.config.workspace import Workspace
from finops.stages.gaps import Gaps
from tests.support import servers
from tests.support.estate import DAY, NEXT_DAY, moment, near, spend_row
from tests.support.month_end import APRIL, MARCH, done, month_end, price

pytestmark = pytest.mark.settled

EXTERNAL = [{"name": "api", "vendor": "Vendor", "requests": {"model_id": "ext"}}]


def test_late_files_of_any_source_are_read_by_a_run_of_another_day(estate):
    estate.settings["external_models"] = EXTERNAL
    estate.pod("job", gpus=1, team="a", hours=range(12))
    estate.heartbeat(NEXT_DAY)
    estate.request(day=NEXT_DAY, team="b", model_id="ext", spend=8)
    estate.run(DAY, NEXT_DAY)
    assert estate.teams() == near({"a": 12, "b": 4, "__unobserved__": 72, "__idle__": 60 + 144})
    estate.pod("job", gpus=1, team="a", hours=range(12, 24))
    estate.request(team="b", model_id="ext", spend=100)
    assert estate.run(NEXT_DAY, offline=True).teams()["b"] == 4
    assert estate.run(NEXT_DAY).teams() == near({"a": 24, "b": 54, "__idle__": 120 + 144})
    assert estate.sql("select code from findings where code in ('opencost_gap', 'gateway_logs_missing')") == []


def test_a_late_file_of_a_log_that_looked_whole_is_read_once(estate):
    estate.settings["external_models"] = EXTERNAL
    estate.settings["gateways"] = [{"name": "g1", "format": "litellm", "files": "logs/{date}*"}]
    estate.heartbeat(DAY, NEXT_DAY)

    def save(number, day):
        row = spend_row(number, at=moment(12, day), team="b", model_id="ext", spend=8)
        estate.put(f"logs/{day}-{number}.jsonl", json.dumps(row))

    save(1, DAY)
    save(2, NEXT_DAY)
    assert estate.run(DAY, NEXT_DAY).teams()["b"] == 8
    save(3, DAY)
    assert estate.run(NEXT_DAY).teams()["b"] == 12
    shutil.rmtree(estate.root / "data/cache")
    save(4, DAY)
    assert estate.run(NEXT_DAY).teams()["b"] == 16
    # A file that is rotated away is no reason to read the others again.
    (estate.root / f"logs/{DAY}-1.jsonl").unlink()
    assert Gaps(Workspace.open(estate.root)).on(date.fromisoformat(DAY), "gateway") == []


def test_a_file_that_is_named_for_no_day_reaches_the_days_that_it_holds(estate):
    estate.settings["external_models"] = EXTERNAL
    fields = {"request_id": "id", "started_at": "time", "input_tokens": "tokens", "spend": "spend"}
    gateway = {"name": "g1", "format": "custom", "files": "logs/*", "fields": fields | {"model_id": "model"}}
    estate.settings["gateways"] = [gateway]
    estate.heartbeat(DAY, NEXT_DAY)

    def save(name, *requests):
        lines = [f"{number},{day} 0{number}:00,{day} 1{number}:00,ext,1,8\n" for number, day in requests]
        estate.put(f"logs/{name}.csv", "".join(["id,time,end,model,tokens,spend\n", *lines]))

    def charged(*days):
        return sum(estate.run(*days).teams("external_token_cost").values())

    save("first", (1, DAY), (2, NEXT_DAY))
    assert charged(DAY, NEXT_DAY) == 2 * 4
    save("late", (1, DAY), (3, DAY))
    assert charged(NEXT_DAY) == 3 * 4
    save("first", (1, DAY), (2, NEXT_DAY), (4, DAY))
    assert charged(NEXT_DAY) == 4 * 4
    # Under another mapping the same requests would look new to a day that is not read again.
    gateway["fields"]["started_at"] = "end"
    price(estate, NEXT_DAY, replace_inputs=True)
    assert charged(NEXT_DAY) == 4 * 4


def test_a_gap_that_cannot_be_fetched_fails_no_run(estate, caplog):
    estate.pod("job", gpus=1, team="a", hours=range(12))
    estate.heartbeat(NEXT_DAY)
    price(estate, DAY, NEXT_DAY)
    estate.put(f"in/c1/opencost/{DAY}/cut", '{"data": [')
    assert estate.run(NEXT_DAY).teams()["a"] == 12
    assert f"{DAY} still has a gap" in caplog.text


def test_a_server_is_asked_until_it_has_a_day_and_once_for_the_rest_of_one(estate):
    estate.settings["external_models"] = EXTERNAL
    estate.pod("job", gpus=1, team="a", hours=range(12))
    estate.heartbeat(NEXT_DAY)
    rows = [spend_row(1, at=moment(12, NEXT_DAY), team="b", model_id="ext", spend=8)]
    pods = servers.opencost(lambda kind, day, hour: estate.rows["c1", day, hour] if kind == "allocation" else {})
    with servers.serving(pods) as opencost, servers.serving(lambda asked: servers.litellm(rows)(asked)) as gateway:
        estate.cluster["opencost"] = {"url": opencost.url}
        estate.settings["gateways"] = [{"name": "g1", "format": "litellm", "url": gateway.url}]
        price(estate, DAY, NEXT_DAY)
        price(estate, NEXT_DAY)
        assert sum(one.params["window"].startswith(f"{DAY}T20") for one in opencost.seen) == 2 * 2
        opencost.seen.clear()
        rows.append(spend_row(2, at=moment(12), team="b", model_id="ext", spend=100))
        assert estate.run(NEXT_DAY).teams()["b"] == 54
        assert not [one for one in opencost.seen if one.params["window"].startswith(DAY)]


@pytest.mark.published
def test_a_close_first_reads_the_log_that_has_come_since(tmp_path):
    estate = month_end(tmp_path, "settled")
    late = estate.logs.pop(("g1", MARCH))
    price(estate, MARCH, APRIL)
    estate.logs["g1", MARCH] = late
    estate.write()
    assert "March 2026 is closed at 173.00" in done(estate, "close", "2026-03")
