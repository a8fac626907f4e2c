"""`definitions_for` beside a company's own definitions, and the assets of the workspace's `sql/`."""

import json
import subprocess
import sys

import dagster as dg
import pytest

from finops.common.errors import ConfigError
from pipelines import definitions_for
from pipelines.graph import range_tags
from tests.conftest import ROOT
from tests.pipelines.company import theirs
from tests.pipelines.test_daemon import LOCATION, dagster_dev, runs_tagged, webhook  # noqa: F401
from tests.pipelines.test_dagster import COPIES, definitions
from tests.publish.test_custom_tables import SHARES, write
from tests.support import servers
from tests.support.estate import DAY, NEXT_DAY, Estate, near
from tests.support.postgres import published_to_postgres

MERGED = """
from pathlib import Path

import dagster as dg

from pipelines import definitions_for
from tests.pipelines import company

here = Path(__file__).parent
defs = dg.Definitions.merge(company.theirs, definitions_for(here))
# An analyst removes a file, and nobody reloads the definitions.
(here / "sql/gone.sql").unlink(missing_ok=True)
"""


def names(keys):
    return {key.to_user_string() for key in keys}


def test_two_workspaces_merge_with_a_company_and_keep_to_themselves(estate, tmp_path):
    other = Estate(tmp_path / "other")
    for one in (estate, other):
        one.settings |= COPIES | {"celery": {"broker_url_env": "BROKER"}, "delivery": {"webhook": {"url_env": "HOOK"}}}
        write(one, shares=SHARES, top="from shares, periods", broken="select from where", a="from b", b="from a")
        one.write()
    ours = definitions_for(str(estate.root))
    merged = dg.Definitions.merge(theirs, ours, definitions_for(other.root, key_prefix="lab"))
    dg.Definitions.validate_loadable(merged)

    alone, graph = definitions(estate), merged.resolve_asset_graph()
    for spec in alone.resolve_all_asset_specs():
        node = graph.get(spec.key.with_prefix("lab"))
        assert node.parent_keys == {parent.asset_key.with_prefix("lab") for parent in spec.deps}
        assert node.group_name == f"lab_{spec.group_name}"
    top, shares = (graph.get(dg.AssetKey(["lab", "custom", name])) for name in ("top", "shares"))
    assert names(top.parent_keys) == {"lab/custom/shares", "lab/periods"}
    assert (names(shares.parent_keys), shares.description) == ({"lab/team_cost"}, "Each team's share.")
    assert {*(one.name for one in [*ours.jobs, *ours.schedules, *ours.sensors]), *ours.resources} == {
        f"finops_{name}{kind}" for name in ("nightly", "send", "now") for kind in ("", "_schedule")
    } | {"finops_failed_run_alert", "finops_workspace"}

    night, plain = merged.resolve_job_def("finops_nightly"), alone.resolve_job_def("nightly").asset_layer
    assert names(night.asset_layer.selected_asset_keys) == {f"finops/{one}" for one in names(plain.selected_asset_keys)}
    checks = {key.name for key in night.asset_layer.asset_graph.asset_check_keys}
    assert checks == {"money_is_conserved", "focus_rules_hold", "sources_are_complete"}
    executors = [merged.resolve_job_def(job).executor_def.name for job in ("nightly", "lab_nightly", "lab_now")]
    assert executors == ["in_process", "celery", "celery"]


def test_a_run_uses_its_own_workspace_and_a_cure_names_its_resource(estate):
    estate.settings["celery"] = {"broker_url_env": "BROKER"}
    write(estate, shares=SHARES)
    estate.write()
    job = dg.Definitions.merge(theirs, definitions_for(estate.root)).resolve_job_def("finops_nightly")
    facts = [dg.AssetKey(["finops", "daily_facts"])]
    run = {"asset_selection": facts, "partition_key": DAY}
    [failure] = job.execute_in_process(**run, raise_on_error=False).get_step_failure_events()
    assert "on the resource `finops_workspace`" in failure.step_failure_data.user_failure_data.description
    cured = {"resources": {"finops_workspace": {"config": {"allow_gaps": True}}}}
    assert job.execute_in_process(cured, asset_selection=facts, tags=range_tags(DAY, NEXT_DAY)).success
    with pytest.raises(dg.DagsterError) as refusal:
        job.execute_in_process(asset_selection=[*facts, dg.AssetKey(["finops", "custom", "shares"])], partition_key=DAY)
    assert "but not the assets between them" in str(refusal.value.__cause__)


def test_broken_settings_stop_only_our_runs_and_a_wrong_call_is_refused(estate, tmp_path):
    estate.put("finops.yaml", "clusters: [")
    merged = dg.Definitions.merge(theirs, definitions_for(estate.root))
    assert merged.resolve_job_def("nightly").execute_in_process(partition_key="2026-03-01").success
    [failure] = merged.resolve_job_def("finops_now").execute_in_process(raise_on_error=False).get_step_failure_events()
    assert "finops.yaml" in failure.step_failure_data.user_failure_data.description
    with pytest.raises(ConfigError, match=r"has no finops\.yaml"):
        definitions_for(tmp_path)
    with pytest.raises(ConfigError, match="key_prefix is 'gpu-costs'"):
        definitions_for(estate.root, "gpu-costs")
    environment = {"PYTHONPATH": str(ROOT), "FINOPS_WORKSPACE": str(estate.root)}
    subprocess.run([sys.executable, "-c", "from pipelines import definitions_for"], env=environment, check=True)


def test_a_broken_query_fails_the_run_after_the_copies(ran, webhook):  # noqa: F811
    ran.settings |= {"postgres": {"url_env": "COSTS"}, "delivery": {"webhook": {"url_env": "HOOK"}}}
    write(ran, shares=SHARES, broken="select 1,\n'CANARY'::integer", reader="from broken")
    ran.write()
    defs = definitions_for(ran.root)
    job, sensor = defs.resolve_implicit_global_asset_job_def(), defs.resolve_sensor_def("finops_failed_run_alert")
    tables = dg.AssetSelection.groups("finops_custom").resolve(defs.resolve_asset_graph())
    copy = dg.AssetSelection.assets("finops/postgres_tables").upstream(1).resolve(defs.resolve_asset_graph())
    with (
        published_to_postgres(ran, {}) as database,
        dg.instance_for_test({"telemetry": {"enabled": False}}) as instance,
    ):
        for selected, step in ((tables | copy, "finops__postgres_tables"), (tables, "finops_published")):
            result = job.execute_in_process(asset_selection=[*selected], instance=instance, raise_on_error=False)
            [failure] = result.get_step_failure_events()
            made = names(event.asset_key for event in result.get_asset_materialization_events() if not event.partition)
            assert (failure.step_key, names(selected) - made) == (
                step,
                {"finops/custom/broken", "finops/custom/reader"},
            )
            assert "sql/broken.sql, line 2: Could not" in failure.step_failure_data.user_failure_data.description
        assert database.sql("select share from finops.custom_shares where team = 'a'") == [(near(1 / 6),)]
        event = result.get_run_failure_event()
        sensor(dg.build_run_status_sensor_context(sensor.name, event, instance, result.dagster_run).for_run_failure())
    [alert] = webhook.seen
    assert json.loads(alert.body)["text"].split("\n")[1] == (
        "Everything is published but the tables of sql/broken.sql, line 2; sql/reader.sql, line 1. "
        "See the run's log in Dagster."
    )


@pytest.mark.early
def test_both_sets_run_under_a_daemon(estate, webhook, tmp_path):  # noqa: F811
    estate.settings |= {"start": DAY, "until": NEXT_DAY, "schedule": {"cron": "* * * * *"}}
    estate.pod("job", gpus=1, team="a")
    write(estate, shares=SHARES, gone="from shares")
    estate.put("merged.py", MERGED)
    estate.write()
    with dagster_dev(estate, tmp_path / "log", "merged") as ask:

        def state(kind, name, fields):
            selector = f'repositoryLocationName: "finops", repositoryName: "__repository__", {kind}Name: "{name}"'
            query = f"{kind}OrError({kind}Selector: {{{selector}}}) {{... on {kind.title()} {{{kind}State {fields}}}}}"
            return ask(f"{{{query}}}")[f"{kind}State"]

        def ticks():
            return state("sensor", "finops_failed_run_alert", "{ticks {status originRunIds}}")["ticks"]

        def scheduled():
            return {run["dagster/schedule_name"]: run["status"] for run in runs_tagged(ask, "dagster/schedule_name")}

        gone = {"path": ["finops", "custom", "gone"]}
        assert {"assetKey": gone} in ask("{assetNodes {assetKey {path}}}")
        # The sensor reports what fails after its first tick.
        servers.wait_until(lambda: any(tick["status"] == "SKIPPED" for tick in ticks()), "the sensor", pause=2)
        launch = (
            "mutation ($it: ExecutionParams!) {launchRun(executionParams: $it) {... on LaunchRunSuccess {run {id}}}}"
        )
        doomed = ask(launch, it={"selector": LOCATION | {"jobName": "send"}})["run"]["id"]
        servers.wait_until(lambda: len(scheduled()) == 2, "both schedules", pause=2)
        for name in scheduled():
            ask("mutation ($id: String) {stopRunningSchedule(id: $id) {__typename}}", **state("schedule", name, "{id}"))
        servers.wait_until(lambda: set(scheduled().values()) <= {"SUCCESS", "FAILURE"}, "the runs", pause=2)
        assert scheduled() == {"nightly_schedule": "SUCCESS", "finops_nightly_schedule": "SUCCESS"}
        selector = LOCATION | {"jobName": "finops_nightly", "assetSelection": [gone], "assetCheckSelection": []}
        by_hand = ask(launch, it={"selector": selector})["run"]["id"]
        status = f'{{runOrError(runId: "{by_hand}") {{... on Run {{status}}}}}}'
        servers.wait_until(lambda: ask(status)["status"] in ("SUCCESS", "FAILURE"), "the run by hand", pause=2)
        assert ask(status) == {"status": "SUCCESS"}
        servers.wait_until(lambda: any(doomed in tick["originRunIds"] for tick in ticks()), "the failure", pause=2)
    assert (webhook.seen, estate.teams()) == ([], near({"a": 24, "__idle__": 120}))
    assert estate.one("select share from custom.shares where team = 'a'") == near(1 / 6)
