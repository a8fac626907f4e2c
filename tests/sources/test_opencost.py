"""OpenCost, Kubecost and the Parquet exporter."""

import gzip
import json
import re

import polars as pl
import pytest

from finops.common.errors import SourceError
from finops.sources.opencost.reader import read_file
from tests.support import servers
from tests.support.estate import DAY, GIB, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

FOLDER = f"in/c1/opencost/{DAY}"


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("allocation-2023-namespace-7d.json", "not one whole UTC hour"),
        ("allocation-2023-swagger.json", "not one whole UTC hour"),
        ("allocation-2024-negative-idle.json", "not one whole UTC hour|is an aggregate"),
        ("assets-2024-node-disk.json", "not one whole UTC hour"),
        ("v1.121.3/allocation-namespace-idle.json", "not one whole UTC hour"),
        ("v1.121.3/allocation-pod-filtered.json", "not one whole UTC hour"),
        ("v1.121.3/error-500-bad-filter.json", r"an error from OpenCost \(500: invalid filter"),
        ("v1.121.3/error-400-bad-window.txt", "not JSON, probably a saved error"),
        ("csv-export-sample.csv", "not JSON"),
        ("pricing-default.json", "not a response of OpenCost"),
    ],
)
def test_real_responses_that_are_not_hourly_container_rows_are_refused(shared, name, reason):
    with pytest.raises(SourceError, match=reason):
        read_file(shared / "sources/opencost/samples" / name)


def on_the_hour(shared, tmp_path, name):
    text = (shared / "sources/opencost/samples" / name).read_text()
    window = '"window":{"start":"2026-10-03T10:00:00Z","end":"2026-10-03T11:00:00Z"}'
    (tmp_path / "response").write_text(re.sub(r'"window": ?\{[^}]*\}', window, text))
    return read_file(tmp_path / "response")


def test_real_rows_parse_once_their_window_is_an_hour(shared, tmp_path):
    row = on_the_hour(shared, tmp_path, "v1.121.3/allocation-pod-filtered.json").containers.to_pylist()[0]
    assert (row["node"], row["controller"], row["cpu_core_hours"]) == ("oc-spike-control-plane", "fixed", 0.02347)
    assert json.loads(row["labels"])["app"] == "fixed"
    assert on_the_hour(shared, tmp_path, "assets-2024-node-disk.json").assets["kind"].to_pylist() == ["Node", "Disk"]
    with pytest.raises(SourceError, match="is an aggregate, not a container"):
        on_the_hour(shared, tmp_path, "v1.121.3/allocation-namespace-idle.json")


def test_one_answer_for_two_clusters_is_divided_by_their_names(estate):
    estate.settings["clusters"].append(estate.cluster | {"name": "c2"})
    estate.nodes.append("c2,n1,box,lab,2026-01-01,,,")
    estate.pod("c1", gpus=1, team="a")
    estate.pod("c2", gpus=2, team="b")
    for row in (row for rows in estate.rows.values() for row in rows.values()):
        row["properties"]["cluster"] = row["properties"]["pod"]
    assert estate.run().teams() == near({"a": 24, "b": 48, "__idle__": 216})


def test_opencosts_own_idle_and_money_are_ignored(estate):
    estate.pod("job", gpus=1, team="a", raw={"gpuCost": 10**6, "cpuCostIdle": 5})
    window = estate.rows["c1", DAY, 0]["n1/job/job"]["window"]
    estate.rows["c1", DAY, 0]["__idle__"] = {"properties": {}, "window": window, "totalCost": -186.571}
    assert estate.run().teams() == near({"a": 24, "__idle__": 120})


def test_files_are_told_by_content_and_days_picked_from_them(estate):
    for day, gpus in {DAY: 1, NEXT_DAY: 2}.items():
        estate.pod("job", gpus=gpus, team="a", day=day)
    everything = json.dumps({"code": 200, "data": list(estate.rows.values())})
    estate.rows.clear()
    estate.put("saved [1]/all.txt", gzip.compress(everything.encode()))
    estate.put("saved [1]/copy.json.gz", everything.encode("utf-16"))
    estate.cluster["opencost"] = {"files": "saved*"}
    assert dict(estate.run(DAY, NEXT_DAY).sql("select day, hours from workload_cost")) == {DAY: 24, NEXT_DAY: 48}


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda content: content[:-20], "is cut off"),
        (lambda content: gzip.compress(content)[:-6], "is cut off"),
        (lambda content: b"", "is cut off"),
        (lambda content: b"<!DOCTYPE html><p>Sign in", "is an HTML page"),
        (lambda content: b'{"x":' + b"[" * 10**6, "nested too deeply"),
    ],
)
def test_a_spoiled_file_is_named_and_nothing_is_lost(estate, spoil, reason):
    estate.pod("job", gpus=1, team="a")
    stored = estate.run().root / "data/inputs"
    before = {path: path.read_bytes() for path in stored.rglob("*.parquet")}
    path = estate.root / FOLDER / "allocation-7"
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(SourceError, match=f"allocation-7 .*{reason}"):
        estate.run(write=False, replace_inputs=True)
    assert {path: path.read_bytes() for path in stored.rglob("*.parquet")} == before
    assert estate.run(write=False, offline=True).one("select sum(gpu_hours) from container") == 24


def test_a_thinner_answer_never_erases_and_a_fuller_one_fills_in(estate):
    estate.pod("a", gpus=1, team="a", hours=range(12))
    estate.pod("b", gpus=1, team="b", hours=range(12))
    estate.run()
    estate.rows["c1", DAY, 0].clear()
    del estate.rows["c1", DAY, 1]["n1/b/b"]
    estate.pod("a", gpus=1, team="a", hours=[2], minutes=(30, 60))
    estate.pod("a", gpus=2, team="a", hours=range(11, 24))
    assert estate.run().teams() == near({"a": 11 + 26, "b": 12, "__idle__": 95})
    assert estate.run(replace_inputs=True).teams() == near(
        {"a": 9.5 + 26, "b": 10, "__unobserved__": 6, "__idle__": 92.5}
    )
    estate.cluster["opencost"] = {"files": "mistyped/*"}
    with pytest.raises(SourceError, match="what is stored was not replaced"):
        estate.run(replace_inputs=True)


def test_an_answer_for_another_hour_is_refused(estate):
    estate.pod("job", gpus=1)
    with servers.serving(servers.opencost(lambda kind, day, hour: estate.rows["c1", day, 5])) as server:
        estate.cluster["opencost"] = {"url": server.url}
        with pytest.raises(SourceError, match="answered for another hour"):
            estate.run()


def test_kubecost(estate):
    estate.node_labels["n1"] = {"label_nvidia_com_gpu_replicas": "4", "label_nvidia_com_gpu_product": "L4-SHARED"}
    estate.pod("job", gpus=1, team="a", raw={"sharedCost": 7})

    def rows(kind, day, hour):
        return estate.rows["c1", day, hour] if kind == "allocation" else estate.assets("c1", day, hour)

    with servers.serving(servers.opencost(rows, kubecost=True)) as server:
        estate.cluster["opencost"] = {"url": server.url, "flavour": "kubecost"}
        assert estate.run().teams() == near({"a": 6, "__idle__": 138})


def export(estate, separator=".", **overrides):
    rows = [
        {
            "name": f"ns/{pod}/main",
            "window.start": f"{DAY}T{hour:02}:00:00Z",
            "window.end": f"{DAY}T{hour + 1:02}:00:00Z",
            "running_start_time": f"{DAY}T{hour:02}:00:00Z",
            "running_end_time": f"{DAY}T{hour + 1:02}:00:00Z",
            "running_minutes": 60,
            "properties.node": "n1",
            "properties.namespace": "ns",
            "properties.pod": pod,
            "properties.container": "main",
            "label.team": 'a "quoted" team' if pod == "own" else None,
            "namespaceLabels.team": "b",
            "properties.labels.app_name": pod,
            "pvs.cluster=c:name=pv.byteHours": 5.0,
            "cpuCoreHours": 1.0,
            "ramByteHours": 10 * GIB,
            "gpuHours": 1,
        }
        | overrides
        for hour in range(10)
        for pod in ("own", "inherits", "ruled")
    ]
    frame = pl.DataFrame(rows).rename(lambda name: name.replace(".", separator))
    frame.write_parquet(estate.put("export/year=2026/month=3/day=2/k8s_opencost.parquet", b""))
    estate.cluster["opencost"] = {"files": "export/year={year}/month={month}/day={day}/*"}


@pytest.mark.parametrize("separator", [".", "_"])
def test_the_parquet_exporter(estate, separator):
    export(estate, separator)
    estate.settings["teams"] = {"rules": [{"team": "c", "labels": {"app/name": "ruled"}}]}
    assert estate.run().teams() == near({'a "quoted" team': 12, "b": 12, "c": 12, "__idle__": 24, "__unobserved__": 84})


def test_a_daily_parquet_export_is_refused(estate):
    export(estate, **{"window.end": f"{NEXT_DAY}T00:00:00Z"})
    with pytest.raises(SourceError, match="one row per container and hour"):
        estate.run()
