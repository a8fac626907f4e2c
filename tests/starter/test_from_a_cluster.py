"""From `finops init` on a real Prometheus or a real Slurm to a first figure, by the steps that it prints."""

import gzip
import json
import os
import re
import shlex
from datetime import date

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from finops.common.days import DAY, HOUR, midnight, now, today
from tests.support import servers
from tests.support.engines import Engine, M
from tests.support.estate import Estate, finops, near
from tests.support.kubernetes import scrape, scraped_node, scraped_pod
from tests.support.slurm_server import real_slurm

# A node costs 24 a day, and so does each of its cards.
PRICES = {"pue": 1, "energy_price_kwh": 0, "power_kw": 0, "depreciation_years": 1, "amount": 8760, "server": 8760}
PRICES["in_service"] = today() - 30 * DAY


def drafted(root, name="pricing/hardware.yaml"):
    return yaml.safe_load((root / name).read_text())


def sizes(root):
    """Of each node: cards, cores and GiB."""
    classes = drafted(root)["classes"]
    rows = [line.split(",") for line in (root / "pricing/nodes.csv").read_text().splitlines()[1:]]
    return {row[1]: tuple(classes[row[2]].get(key) for key in ("gpus", "cpu_cores", "ram_gib")) for row in rows}


def fill_in(root, cards=None):
    text = (root / "pricing/hardware.yaml").read_text().replace("\n    gpus: FILL_IN", f"\n    gpus: {cards}")
    text = re.sub(r"(\w+): FILL_IN(?=  #|, per)", lambda blank: f"{blank[1]}: {PRICES[blank[1]]}", text)
    (root / "pricing/hardware.yaml").write_text(text)


def lab_series(shared, day):
    """The lab's day, moved to this one. Every fourth scrape is enough here, and loads faster."""
    lab, shift = shared / "sources/opencost/lab", (day - date(2026, 12, 24)).total_seconds()
    found = {}
    for path in [*lab.glob("raw-series/*"), *lab.glob("prometheus/*/*")]:
        for one in json.loads(gzip.decompress(path.read_bytes()))["data"]["result"]:
            is_time = one["metric"]["__name__"].endswith("_time")
            values = [(at + shift, float(value) + shift * is_time) for at, value in one["values"] if at // 60 % 4 == 0]
            found[json.dumps(one["metric"], sort_keys=True)] = one | {"values": values}
    return list(found.values())


def test_the_lab_from_its_prometheus(shared, tmp_path):
    day, root = today() - 2 * DAY, tmp_path / "costs"
    with servers.real_prometheus(lab_series(shared, day), tmp_path / "db") as url:
        draft = finops("init", root, "--prometheus", url)
        # Among them are cards that are offered as 8 replicas, as 7 MIG instances, and as 5 devices of four kinds.
        cards = {"whole-b": 4, "slice-plain": 2, "slice-renamed": 2, "mig-single": 1, "mig-mixed": 2, "cpu-1": None}
        assert sizes(root) == {"whole-a": (8, 40, 400)} | {node: (count, 20, 200) for node, count in cards.items()}
        assert len(drafted(root)["classes"]) == 6
        assert "allowlist" not in draft.out
        assert "Without kube_pod_status_phase" not in draft.out
        [step] = re.findall(r"`finops (run .*?)`", draft.out)
        refused = finops(*step.split(), "--workspace", root)
        assert (refused.code, "still has FILL_IN" in refused.err, (root / "data").exists()) == (2, True, False)
        fill_in(root)
        assert step == f"run --from {day} --to {day}"
        estate = Estate.existing(root, "on_demand").run(str(day), write=False)
    assert estate.one("select sum(cost) from node_price") == near((7 + 19) * 24)
    hours = dict(estate.sql("select team, sum(hours) from holding where resource = 'gpu' group by team"))
    # A notebook with a label of its own, for 2 h 24; and a quarter of a card all day and half of one for 10 h, twice.
    assert (hours["vision"], hours["notebooks"]) == near((2.4, 22), 0.15)
    estate.release()


def test_real_scrapes_of_a_cluster_without_gpus_that_exports_only_the_labels_of_pods(shared, tmp_path):
    day, root, series = today() - DAY, tmp_path / "costs", []
    times = range(start := int(midnight(day).timestamp()), start + 3700, 240)
    for name in ("ksm-2.19-k8s-1.35", "cadvisor-k8s-1.35"):
        text = gzip.decompress((shared / f"sources/kubernetes/samples/{name}.prom.gz").read_bytes()).decode()
        for sample in (one for family in text_string_to_metric_families(text) for one in family.samples):
            if sample.name != "kube_namespace_labels":
                labels = {"__name__": sample.name, **sample.labels}
                series.append({"metric": labels, "values": [(at, sample.value) for at in times]})
    with servers.real_prometheus(series, tmp_path / "db") as url:
        mistyped = finops("init", root, "--prometheus", url, "--selector", "cluster=other")
        assert (mistyped.code, "Check --selector" in mistyped.err, root.exists()) == (1, True, False)
        draft = finops("init", root, "--prometheus", url, "--name", "test")
        # 8,216,887,296 bytes are 7.65 GiB.
        assert sizes(root) == {"datagen-1-35": (None, 14, 8)}
        assert "taken to be team: 1 of 25 pods have it" in draft.out
        assert "--metric-labels-allowlist=pods=[team],namespaces=[team]\n" in draft.out
        fill_in(root)
        estate = Estate.existing(root, "on_demand").run(str(day), write=False)
    # The running pods request 1.355 cores.
    first_hour = "select sum(held_hours) from resource_hour where resource = 'cpu' and hour_ms % 86400000 = 0"
    assert estate.one(first_hour) == near(1.355, 1e-4)
    estate.release()


@pytest.mark.early
def test_a_real_slurm(tmp_path, monkeypatch, clock):
    root = tmp_path / "costs"
    with real_slurm() as slurm:
        slurm.submit("physics", "--gres=gpu:2", script="sleep 2")
        slurm.submit("biology", "--partition=shared", "--gres=shard:1", script="sleep 2")
        # Without a start, sacct would forget the jobs at midnight.
        sacct = ("sacct", "--allocations", "--noheader", "--starttime=now-1hour")
        slurm.wait_for(lambda said: said.split() == ["COMPLETED"] * 2, *sacct, "--format=State")
        elsewhere = finops("init", tmp_path / "elsewhere", "--slurm-via", shlex.join(slurm.prefix))
        monkeypatch.setenv("PATH", f"{slurm.bin}{os.pathsep}{os.environ['PATH']}")
        draft = finops("init", root, "--slurm")
        # Nothing says how many cards are behind the MIG instances of gpu03.
        cards = {"gpu01": 4, "gpu02": 4, "gpu03": "FILL_IN", "gpu04": 1}
        assert sizes(root) == sizes(tmp_path / "elsewhere") == {node: (one, 10, 100) for node, one in cards.items()}
        assert "Slurm lists 2 MIG instances" in draft.out
        assert not any(words in draft.out + elsewhere.out for words in ("AccountingStorageTRES", "sacctmgr show"))
        fill_in(root, cards=1)
        days = re.search(r"`finops run --from (\S+) --to (\S+)`", draft.out)
        clock(now() + HOUR)
        estate = Estate.existing(root, "on_demand").run(*(days.groups() if days else [str(today() - DAY)]), write=False)
        took = slurm.call(*sacct, "--format=ElapsedRaw").split()
    seconds = dict(estate.sql("select team, sum(hours) * 3600 from holding where resource = 'gpu' group by team"))
    assert seconds == near({"physics": 2 * int(took[0]), "biology": int(took[1]) / 4}, 0.01)
    estate.release()


def test_models_are_drafted_from_their_engines_and_the_first_run_prices_them(estate, tmp_path):
    day, root = str(today() - DAY), tmp_path / "costs"
    scraped_node(estate, day=day)
    scrape(
        estate,
        "kube_replicaset_owner",
        {"namespace": "serving", "replicaset": "llm-5d8f", "owner_name": "llm"},
        day=day,
    )
    for pod, owner, served in [
        ("llm-5d8f-a", ("ReplicaSet", "llm-5d8f"), "org/LLM: 8B"),
        ("llm-5d8f-b", ("ReplicaSet", "llm-5d8f"), "org/LLM: 8B"),
        ("other-0", ("StatefulSet", "other"), "acme/LLM: 8B"),
    ]:
        scraped_pod(estate, pod, namespace="serving", gpus=1, team="platform", owner=owner, day=day)
        Engine(estate, pod, day=day, model_name=served).counts(input=6 * M, output=3 * M)
    Engine(estate, None, day=day, model_name="stray").counts(input=M, output=M)
    with servers.real_prometheus(estate.series["c1", day], tmp_path / "db") as url:
        draft = finops("init", root, "--prometheus", url)
        assert "The series of stray name no pod" in draft.out
        assert {one["name"]: one["pods"]["workload"] for one in drafted(root, "finops.yaml")["models"]} == {
            "llm: 8b": "llm",
            "llm: 8b-serving": "other",
        }
        fill_in(root)
        ran = finops("run", "--workspace", root)
    # A card costs 24 a day.
    assert re.findall(r"^llm: 8b\S* +\w+ \d{4} +(\S+)", ran.out, re.MULTILINE) == ["0.111"] * 2, ran
