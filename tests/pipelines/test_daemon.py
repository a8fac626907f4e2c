"""Under Dagster's real daemon and web server, as `dagster dev` starts them in a workspace."""

import contextlib
import json
import os

import pytest

from finops.starter.workspace import DAGSTER_FILES, write_files
from tests.conftest import ROOT
from tests.support import servers
from tests.support.estate import near

FEBRUARY = [f"2026-02-{day:02}" for day in (27, 28)]
A_PROCESS_FOR_EACH_STEP = {"execution": {"config": {"multiprocess": {}}}}
LOCATION = {"repositoryLocationName": "finops", "repositoryName": "__repository__"}
SCHEDULE = '{repositoryLocationName: "finops", repositoryName: "__repository__", scheduleName: "nightly_schedule"}'
SENSOR = SCHEDULE.replace('scheduleName: "nightly_schedule"', 'sensorName: "failed_run_alert"')


@contextlib.contextmanager
def dagster_dev(estate, log, module="tests.pipelines.one_process"):
    """Yields a function that asks the web server a GraphQL question. It fails once Dagster has ended."""
    # Of runs that overlap, Dagster shows a check only if the one that began last also ends last.
    in_turn = "concurrency: {runs: {max_concurrent_runs: 1}}\n"
    # Dagster's own time limits are too short for a busy machine.
    patient = "code_servers: {local_startup_timeout: 900}\n"
    files = {
        "dagster.yaml": DAGSTER_FILES["dagster.yaml"] + in_turn + patient,
        "workspace.yaml": DAGSTER_FILES["workspace.yaml"].replace("pipelines.definitions", module),
    }
    write_files(estate.root, files)
    port = servers.free_port()
    url = f"http://127.0.0.1:{port}"
    environment = os.environ | {"PATH": f"{servers.PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    environment |= {"PYTHONPATH": str(ROOT), "DAGSTER_GRPC_TIMEOUT_SECONDS": "900"}

    def ask(query, **variables):
        assert process.poll() is None, log.read_text()[-3000:]
        reply = servers.client.post(f"{url}/graphql", json={"query": query, "variables": variables}, timeout=900).json()
        assert "errors" not in reply, reply
        [answer] = reply["data"].values()
        return answer

    def has_loaded():
        assert "Error loading repository location" not in log.read_text(), log.read_text()[:3000]
        return ask("{assetNodes {id}}")

    command = [servers.PROGRAMS / "dagster", "dev", "--host", "127.0.0.1", "--port", str(port)]
    with servers.running(command, log, f"{url}/server_info", cwd=estate.root, env=environment) as process:
        servers.wait_until(has_loaded, "the asset graph", pause=2)
        yield ask


def runs_tagged(ask, tag):
    runs = ask("{runsOrError {... on Runs {results {id status tags {key value}}}}}")["results"]
    tagged = [run | {one["key"]: one["value"] for one in run["tags"]} for run in runs]
    return [run for run in tagged if tag in run]


def days_of(run):
    return [run[f"dagster/asset_partition_range_{end}"] for end in ("start", "end")]


@pytest.fixture
def webhook(estate, monkeypatch):
    with servers.serving(lambda request: (200, "ok")) as server:
        monkeypatch.setenv("HOOK", f"{server.url}/CANARY-hook")
        # Never on the clock, so that the job `send` adds no run.
        estate.settings["delivery"] = {"webhook": {"url_env": "HOOK"}, "cron": "0 0 29 2 *"}
        yield server


@pytest.mark.early
def test_schedule_backfill_failed_check_and_alert(estate, webhook, tmp_path):
    estate.settings |= {"until": "2026-03-02", "schedule": {"cron": "* * * * *", "lookback_days": 1}}
    estate.nodes = ["c1,n1,box,lab,2026-02-26,,,"]
    for day in FEBRUARY:
        estate.pod("job", gpus=1, team="a", day=day, hours=range(20 if day == "2026-02-27" else 24))
    estate.pod("late", gpus=1, team="b", day="2026-03-01")
    estate.write()
    with dagster_dev(estate, tmp_path / "log") as ask:
        backfill = ask(
            "mutation ($it: LaunchBackfillParams!) {launchPartitionBackfill(backfillParams: $it) {__typename}}",
            it={"selector": {"repositorySelector": LOCATION, "partitionSetName": "nightly_partition_set"}}
            | {"partitionNames": FEBRUARY},
        )
        assert backfill == {"__typename": "LaunchBackfillSuccess"}

        # The schedule is stopped after its first tick, or it would add a run each minute.
        servers.wait_until(lambda: runs_tagged(ask, "dagster/schedule_name"), "the schedule", pause=2)
        schedule = ask(
            f"{{scheduleOrError(scheduleSelector: {SCHEDULE}) {{... on Schedule {{scheduleState {{id}}}}}}}}"
        )
        ask("mutation ($id: String) {stopRunningSchedule(id: $id) {__typename}}", id=schedule["scheduleState"]["id"])

        # The sensor reports what fails after its first tick. OpenCost has nothing for 26 February.
        ticks = f"{{sensorOrError(sensorSelector: {SENSOR}) {{... on Sensor {{sensorState {{ticks {{status}}}}}}}}}}"
        servers.wait_until(lambda: {"status": "SKIPPED"} in ask(ticks)["sensorState"]["ticks"], "the sensor", pause=2)
        doomed = ask(
            "mutation ($it: ExecutionParams!) {launchRun(executionParams: $it) {... on LaunchRunSuccess {run {id}}}}",
            it={
                "selector": LOCATION
                | {"jobName": "nightly", "assetSelection": [{"path": ["daily_facts"]}], "assetCheckSelection": []},
                "runConfigData": A_PROCESS_FOR_EACH_STEP,
                "executionMetadata": {"tags": [{"key": "dagster/partition", "value": "2026-02-26"}]},
            },
        )["run"]["id"]

        def are_over():
            started = [runs_tagged(ask, tag) for tag in ("dagster/schedule_name", "dagster/backfill")]
            started.append([ask(f'{{runOrError(runId: "{doomed}") {{... on Run {{status}}}}}}')])
            return all(runs and all(run["status"] in ("SUCCESS", "FAILURE") for run in runs) for runs in started)

        servers.wait_until(are_over, "the runs", pause=2)
        [month], night = runs_tagged(ask, "dagster/backfill"), runs_tagged(ask, "dagster/schedule_name")[0]
        assert (month["status"], days_of(month)) == ("SUCCESS", FEBRUARY)
        # It also catches up whatever the backfill had not reached when it fired.
        assert (night["status"], days_of(night)[1]) == ("SUCCESS", "2026-03-01")
        assert ask(
            '{assetNodeOrError(assetKey: {path: ["daily_facts"]}) '
            "{... on AssetNode {partitionStats {numMaterialized numFailed}}}}"
        )["partitionStats"] == {"numMaterialized": 3, "numFailed": 1}

        # 27 February lacks four hours.
        [check] = ask(
            '{assetNodeOrError(assetKey: {path: ["coverage"]}) {... on AssetNode {assetChecksOrError {... on '
            "AssetChecks {checks {name executionForLatestMaterialization {status evaluation {severity}}}}}}}}"
        )["assetChecksOrError"]["checks"]
        assert check == {
            "name": "sources_are_complete",
            "executionForLatestMaterialization": {"status": "FAILED", "evaluation": {"severity": "WARN"}},
        }
        servers.wait_until(lambda: ask("{version}") and webhook.seen, "the alert", pause=1)
    [alert] = webhook.seen
    title, reason, reference = json.loads(alert.body)["text"].split("\n")
    assert (title, reference) == ("finops, Test: nightly failed for 2026-02-26", f"Dagster run {doomed}")
    assert reason.startswith("2026-02-26: no hour of cluster c1 has any container")
    assert "set `allow_gaps: true` on the resource `workspace`" in reason
    assert "CANARY" not in (tmp_path / "log").read_text()
    # An hour costs 6, of which the pod holds 1. February has 44 good hours, and March 24.
    assert estate.teams() == near({"a": 44, "b": 24, "__idle__": 220 + 120, "__unobserved__": 24})
