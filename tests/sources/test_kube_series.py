"""Fetching and storing the series of kube-state-metrics and cAdvisor."""

import json

import pytest

from tests.support import servers
from tests.support.estate import DAY, GIB, moment, near
from tests.support.kubernetes import scraped_node, scraped_pod

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]


@pytest.mark.parametrize("flavour", ["prometheus", "victoriametrics"])
def test_a_real_server_sums_up_hours_as_the_files_are_summed_up(estate, tmp_path, flavour):
    scraped_node(estate)
    scraped_pod(estate, "job", gpus=1, cores=1, cores_used=2, ram=10, ram_used=4, hours=(1.5, 3.25), lingers_until=5)
    resized = moment(6.5).timestamp()
    add = scraped_pod(estate, "resized", hours=(6, 8), team="a")
    add("kube_pod_container_resource_requests", lambda at: 1 if at < resized else 3, container="main", resource="cpu")
    for number in range(8):
        scraped_pod(estate, f"small-{number}", namespace="small", ram=1, team="b")
    query = "select namespace || ' ' || resource, sum(hours) from workload_cost group by all"
    expected = {"job gpu": 1.75, "job cpu": 3.5, "job ram": 17.5, "resized cpu": 5, "small ram": 192}
    assert dict(estate.run().sql(query)) == near(expected)
    teams, series = estate.teams(), estate.series["c1", DAY]
    # That limit is too low for a day of hours, so the queries are halved.
    real = servers.real_prometheus(series, tmp_path / "db", "--query.max-samples=200")
    with real if flavour == "prometheus" else servers.real_victoriametrics(series, tmp_path / "db") as url:
        estate.cluster["prometheus"] = {"url": url, "flavour": flavour}
        estate.run(replace_inputs=True)
    assert (dict(estate.sql(query)), estate.teams()) == (near(expected), teams)


def test_files_that_are_split_within_an_hour_give_the_same_hours(estate):
    scraped_node(estate)
    # It has failed by 01:30, so the second piece of that hour has only zeros for Running.
    add = scraped_pod(estate, "failed", gpus=1, hours=(0, 1.5), lingers_until=3)
    series = estate.series["c1", DAY]
    series[:] = [one for one in series if one["metric"]["__name__"] != "kube_pod_completion_time"]
    cut = moment(1.5).timestamp()
    add("kube_pod_container_resource_requests", lambda at: 2 * (at < cut), container="main", resource="cpu")
    query = "select resource, sum(hours) from workload_cost group by 1"
    whole = dict(estate.run().sql(query))
    assert whole["gpu"] == near(1.5, 0.05)
    for name, is_early in ((f"{DAY}.json", True), (f"{DAY}-later.json", False)):
        result = [one | {"values": [at for at in one["values"] if (at[0] < cut) == is_early]} for one in series]
        answer = {"status": "success", "data": {"resultType": "matrix", "result": result}}
        estate.put(f"in/c1/prometheus/{name}", json.dumps(answer))
    assert dict(estate.run(write=False, replace_inputs=True).sql(query)) == near(whole, 0.1)


def test_use_across_restarts(estate):
    """Within one hour, in which a file's counter is read from its ends unless something lies between them."""
    scraped_node(estate, hours=(0, 1))
    start, cadvisor = moment(0).timestamp(), {"container": "main", "uid": None}
    counters = {
        "steady": lambda seconds: 90_000 + 2 * seconds,
        # It restarts at 00:10, and ends above where it began.
        "reset": lambda seconds: 2 * seconds - 600 if seconds >= 600 else 5000 + 2 * seconds,
    }
    for name, counter in counters.items():
        add = scraped_pod(estate, name, hours=(0, 1))
        add("container_cpu_usage_seconds_total", lambda at, counter=counter: counter(at - start), **cadvisor)
    add = scraped_pod(estate, "restarted", cores=0.5, hours=(0, 1))
    for name, hours, gib in (("first", (0, 0.25), 8), ("second", (0.25, 1), 4)):
        add("container_cpu_usage_seconds_total", lambda at: at - start, hours, id=name, **cadvisor)
        add("container_memory_working_set_bytes", gib * GIB, hours, id=name, **cadvisor)
    query = "select namespace || ' ' || resource, sum(hours) from workload_cost group by all"
    expected = {"steady cpu": 2, "reset cpu": 2, "restarted cpu": 1, "restarted ram": 8 * 0.25 + 4 * 0.75}
    assert dict(estate.run().sql(query)) == near(expected)


def test_only_the_labels_that_rules_read_are_stored_and_addresses_are_masked(estate):
    scraped_node(estate)
    add = scraped_pod(estate, "job", gpus=1, team="ann@example.com", annotations={"note": "CANARY"})
    add("kube_pod_info", node="n1", pod_ip="CANARY", host_ip="CANARY")
    add("container_memory_working_set_bytes", container="main", image="CANARY", name="CANARY")
    add("kube_pod_container_info", container="main", image="CANARY")
    assert any(team.startswith("masked-") for team in estate.run().teams())
    stored = estate.stored_text()
    assert ("kube_pod_info" in stored, "CANARY" in stored, "ann@" in stored) == (True, False, False)
