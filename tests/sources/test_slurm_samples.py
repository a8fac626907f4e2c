"""Answers of real clusters give the totals that were worked out beside them."""

import json
import os
import subprocess
import sys

import pytest

from finops.config.slurm import Slurm
from finops.sources.slurm.reader import parse
from tests.support.capacity import OUTAGE_FILES
from tests.support.estate import BOX, Estate, near
from tests.support.slurm import held, use_lab

pytestmark = pytest.mark.on_demand

OUTCOMES = {state: state.lower() for state in ("COMPLETED", "FAILED", "CANCELLED", "PREEMPTED")}
OUTCOMES |= {"TIMEOUT": "timed_out", "NODE_FAIL": "node_failed"}


@pytest.fixture
def samples(shared):
    return shared / "sources/slurm/samples"


def test_the_lab_in_each_form(estate, samples):
    lab = samples / "lab-22.05"
    expected = json.loads((lab / "expected.json").read_text())
    use_lab(estate)
    files = {"text": "sacct.txt", "json": "sacct.json", "export": "sacct-default.txt"}
    estate.nodes = [row.replace("c1", cluster) for row in estate.nodes for cluster in files]
    estate.settings["clusters"] = [{"name": name, "slurm": {"files": f"{name}/{{date}}*"}} for name in files]
    estate.settings["teams"] = {"rules": [{"team": "faculty", "account": "science"}]}
    for cluster, name in files.items():
        path = estate.put(f"{cluster}/{expected['day']}-jobs", (lab / name).read_bytes())
        estate.put(f"{cluster}/{expected['day']}-accounts", (lab / "associations.txt").read_bytes())
        if cluster == "export":
            os.utime(path, (expected["captured_at"],) * 2)
    estate.run(expected["day"])
    # The export lacks the first run of a requeued job.
    for resource, totals, lost in (("gpu", expected["gpu_seconds"], 14), ("cpu", expected["core_seconds"], 28)):
        seconds = {f"{cluster}/{name}": total for cluster in files for name, total in totals.items() if total}
        seconds["export/vision"] -= lost
        for cluster in ("text", "json") if resource == "cpu" else ():
            # The totals count job 12's two cores for its 15 seconds of suspension, which the export does not show.
            seconds[f"{cluster}/physics"] -= 2 * 15
        found = held(estate, resource, by="pod_holding.cluster || '/' || namespace")
        assert {name: hours * 3600 for name, hours in found.items()} == near(seconds, 0.01)
    assert set(estate.sql("select namespace, team from pod_owner")) == {
        *((account, "faculty") for account in ("science", "physics", "biology")),
        ("vision", "vision"),
    }
    assert estate.sql("select subject from holding_problem where code = 'slurm_export_incomplete'") == [("export",)]


@pytest.mark.parametrize(
    ("name", "days", "seconds"),
    [
        ("sacct-21.08.json", ["2023-01-09", "2023-01-10"], {"lab-a_gpu": 94_363}),
        ("sacct-22.05.json", ["2023-09-03", "2023-09-04"], {"lab-a_gpu": 1_990_448}),
        ("sacct-parsable-multiline.txt", ["2023-01-16"], {"project": 3_958_784, "project1": 6_940_672}),
        ("sacct-23.02.json", ["2023-10-05"], {}),
        ("sacct-23.11.json", ["2024-05-16"], {}),
    ],
)
def test_the_public_samples(estate, samples, name, days, seconds):
    """The last two have one runaway, which is years past its limit."""
    content = (samples / name).read_bytes()
    nodes = {node for run in parse(name, content, Slurm(files="any")).runs for node in run.nodes}
    estate.hardware["classes"]["box"] = BOX | {"gpus": 8}
    estate.nodes = [f"c1,{node},box,lab,2021-01-01,,," for node in nodes]
    estate.settings["clusters"] = [{"name": "c1", "slurm": {"files": "{date}"}}]
    for day in days:
        estate.put(day, content)
    estate.run(*days)
    query = "select namespace, sum(card_hours) * 3600 from gpu_container group by 1"
    if seconds:
        assert dict(estate.sql(query)) == near(seconds, 0.1)
    else:
        assert estate.sql("select recorded_until_ms - started_ms, ended_ms > started_ms from job_run") == [
            (24 * 3_600_000, False)
        ]


def test_the_lab_of_outages_and_waits(estate, shared):
    lab = shared / "sources/capacity/lab"
    expected = json.loads((lab / "expected.json").read_text())
    for name in ("sacct", "events", "reservations"):
        estate.put(f"{name}/{expected['day']}.txt", (lab / name / f"{expected['day']}.txt").read_bytes())
    estate.nodes = [f"c1,gpu0{number},box,lab,2026-01-01,,," for number in (1, 2, 3)]
    estate.settings["clusters"] = [{"name": "c1", "slurm": {"files": "sacct/{date}*", **OUTAGE_FILES}}]
    estate.run(expected["day"])

    def seconds(key, hours, table):
        return dict(estate.sql(f"select {key}, sum({hours}) * 3600 from {table} group by 1 having sum({hours}) > 0"))

    states = {state: expected[state] for state in ("down", "stranded", "free")} | {"unmeasured": expected["held"]}
    assert seconds("state", "gpu_hours", "gpu_time") == near(states, 0.05)
    assert seconds("team", "waiting_gpu_hours", "queue_wait") == near(expected["waiting_by_account"], 0.05)
    runs = [run for run in expected["runs"] if run["held"]]
    query = (
        "select split_part(run, '@', 1), outcome, waited_seconds, round(gpu_hours * 3600) from job_cost order by all"
    )
    assert estate.sql(query) == sorted(
        (run["job"], OUTCOMES[run["state"]], run["waited_seconds"], run["held"]) for run in runs
    )


def test_the_core_hours_of_xdmods_reference_data_by_outcome(samples, tmp_path):
    folder = samples / "xdmod-2016"
    subprocess.run([sys.executable, "-B", folder / "make.py", "workspace", tmp_path], check=True)
    by_state = json.loads((folder / "expected.json").read_text())["core_hours_by_state"]
    estate = Estate.existing(tmp_path, "settled").run("2016-12-30", "2016-12-31", "2017-01-01", write=False)
    found = estate.sql("select outcome, sum(core_hours) from job_cost group by 1 having sum(core_hours) > 0")
    estate.release()
    assert dict(found) == near({OUTCOMES[state]: hours for state, hours in by_state.items()}, 0.002)
