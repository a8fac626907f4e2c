"""Fetching raw samples."""

import json
import re

import pytest

from finops.common.errors import SourceError
from tests.support import servers
from tests.support.engines import host, worked_day
from tests.support.estate import DAY, ENGINE, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

EMPTY = {"status": "success", "data": {"resultType": "matrix", "result": []}}


def test_a_selector_picks_one_cluster_and_too_many_samples_narrow_the_window(estate, tmp_path):
    estate.pod("job", gpus=1)
    estate.dcgm(0.25, pod="job", labels={"cluster": 'ours "1"'})
    estate.dcgm(1, pod="job", labels={"cluster": "theirs"})
    estate.cluster["prometheus"]["selector"] = {"cluster": 'ours "1"'}
    assert estate.run().gpu_hours("job") == (24, 6, 18, 0)
    with servers.real_prometheus(estate.series["c1", DAY], tmp_path / "db", "--query.max-samples=50") as url:
        estate.cluster["prometheus"].update(url=url, files=[])
        assert estate.run(replace_inputs=True).gpu_hours("job") == (24, 6, 18, 0)


def test_mimirs_answer_that_a_result_is_too_large_narrows_the_window(estate):
    estate.pod("job", gpus=1)
    estate.dcgm(0.25, pod="job", step=300)

    def answer(request):
        if "DCGM" not in request.params["query"]:
            return 200, EMPTY
        if int(re.search(r"\[(\d+)s\]$", request.params["query"])[1]) > largest_seconds:
            return 413, {"status": "error", "errorType": "too_large_entry", "error": "larger than the max"}
        return 200, {"status": "success", "data": {"resultType": "matrix", "result": estate.series["c1", DAY]}}

    with servers.serving(answer) as server:
        estate.cluster["prometheus"], largest_seconds = {"url": server.url}, 2400
        assert estate.run().gpu_hours("job") == (24, 6, 18, 0)
        largest_seconds = 0
        with pytest.raises(SourceError, match=r"HTTP 413 .* Raise the limit"):
            estate.run()


def test_readings_and_counter_steps_cross_midnight(estate, tmp_path):
    estate.pod("job", gpus=1)
    estate.pod("job", gpus=1, day=NEXT_DAY)
    unaligned = {"pod": "job", "hours": (-1 + 17 / 3600, 49), "step": 60}
    estate.dcgm(0.5, **unaligned)
    estate.dcgm(lambda second: 250 * second, metric="DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL", **unaligned)
    with servers.real_prometheus(estate.series["c1", DAY], tmp_path / "db") as url:
        estate.cluster["prometheus"] = {"url": url}
        estate.run(NEXT_DAY).run(DAY)
    assert estate.sql("select used_hours, unmeasured_hours, energy_kwh from workload_cost") == [(12, 0, 6)] * 2


@pytest.mark.parametrize(
    ("flavour", "params", "header"),
    [
        ("thanos", {"partial_response": "false", "dedup": "true", "max_source_resolution": "0s"}, "THANOS-TENANT"),
        ("mimir", {}, "X-Scope-OrgID"),
    ],
)
def test_thanos_and_mimir_get_their_parameters_and_tenant(estate, flavour, params, header):
    estate.pod("job", gpus=1)
    with servers.serving(lambda _: (200, EMPTY)) as server:
        estate.cluster["prometheus"] = {"url": f"{server.url}/prefix/", "flavour": flavour, "tenant": "gpu"}
        assert estate.run().gpu_hours("job") == (24, 0, 0, 24)
    routes = {(f"/prefix/api/v1/{path}", "gpu") for path in ("query", "query_range")}
    assert {(one.route, one.headers[header]) for one in server.seen} == routes
    assert all(one.params.items() >= params.items() for one in server.seen)
    assert estate.one("select status from coverage where kind = 'prometheus'") == "missing"


@pytest.mark.parametrize("flag", [{"warnings": ["store is down"]}, {"isPartial": True}])
def test_a_partial_answer_is_never_taken_for_a_whole_one(estate, flag):
    estate.heartbeat()
    with servers.serving(lambda _: (200, EMPTY | flag)) as server:
        estate.cluster["prometheus"] = {"url": server.url}
        with pytest.raises(SourceError, match="partial answer"):
            estate.run()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ({"resultType": "vector", "result": [{"metric": {"__name__": ENGINE}, "value": [1, "1"]}]}, "no raw samples"),
        ({"resultType": "matrix", "result": [{"metric": {"UUID": "a"}, "values": [[1, "1"]]}]}, "no raw samples"),
        ({"resultType": "matrix", "result": [{"metric": {"__name__": ENGINE}, "values": [[1, "x"]]}]}, "pairs"),
    ],
)
def test_files_that_are_not_raw_samples_are_refused(estate, data, reason):
    estate.heartbeat()
    estate.cluster["prometheus"] = {"files": "saved.json"}
    estate.put("saved.json", json.dumps({"status": "success", "data": data}, indent=1))
    with pytest.raises(SourceError, match=f"saved.json .*{reason}"):
        estate.run()


def test_a_thinner_answer_never_erases_and_a_fuller_one_fills_in(estate):
    estate.pod("job", gpus=1)
    estate.dcgm(1, pod="job", hours=(0, 12))
    estate.run().series.clear()
    estate.dcgm(0, pod="job", hours=(11.5, 24))
    assert estate.run().gpu_hours("job") == near((24, 12, 12, 0))
    estate.series["c1", DAY].clear()
    assert estate.run().gpu_hours("job") == near((24, 12, 12, 0))


@pytest.mark.parametrize("real", [servers.real_prometheus, servers.real_victoriametrics])
def test_an_engines_load_is_the_same_from_a_server_as_from_saved_files(estate, tmp_path, real):
    host(estate, target={"ttft_ms": 1000, "tpot_ms": 75})
    worked_day(estate)
    saved = estate.run().sql("select * from model_load order by hour")
    with real(estate.series["c1", DAY], tmp_path / "db") as url:
        flavour = real.__name__.removeprefix("real_")
        estate.cluster["prometheus"] = {"url": url, "flavour": flavour}
        assert estate.run(replace_inputs=True).sql("select * from model_load order by hour") == saved
    assert estate.one("select cost_per_1m_at_capacity from model_cost") == near(0.25)


def test_an_engines_load_from_files_saved_hour_by_hour(estate):
    host(estate, target={"ttft_ms": 1000, "tpot_ms": 75})
    worked_day(estate)
    whole = estate.run().sql("select * from model_load order by hour")
    series = estate.series.pop(("c1", DAY))
    (estate.root / f"in/c1/prometheus/{DAY}.json").unlink()
    for hour in range(24):
        result = [one | {"values": one["values"][12 * hour + (hour > 0) : 12 * hour + 13]} for one in series]
        estate.put(
            f"in/c1/prometheus/{DAY}-{hour}.json", json.dumps(EMPTY | {"data": EMPTY["data"] | {"result": result}})
        )
    assert estate.run(replace_inputs=True).sql("select * from model_load order by hour") == whole
