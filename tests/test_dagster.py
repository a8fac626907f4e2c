"""The asset graph, its checks and its schedule."""

import dataclasses
from datetime import UTC, datetime

import dagster as dg
import pytest

from finops import engine, schema
from finops.config.workspace import Workspace
from pipelines.graph import definitions_for
from tests import servers
from tests.estate import DAY, NEXT_DAY, near


def definitions(estate):
    estate.write()
    return definitions_for(estate.root, Workspace.open(estate.root))


def test_the_graph_leads_from_the_sources_to_every_table(estate):
    defs = definitions(estate)
    dg.Definitions.validate_loadable(defs)
    graph = defs.resolve_asset_graph()
    nodes = {key.to_user_string(): graph.get(key) for key in graph.get_all_asset_keys()}
    sources = {"opencost_inputs", "prometheus_inputs", "gateway_inputs"}
    hand_kept = {"price_book", "rules"}
    assert set(nodes) == sources | hand_kept | {"daily_facts", "focus_exports"} | set(schema.tables())
    assert {name for name, node in nodes.items() if node.is_partitioned} == sources | {"daily_facts"}
    assert {key.to_user_string() for key in nodes["daily_facts"].parent_keys} == sources | hand_kept
    assert nodes["team_cost"].parent_keys == {dg.AssetKey("ledger")}
    assert all(node.description for node in nodes.values())


def test_one_partition_reports_rows_totals_and_checks(estate):
    estate.pod("job", gpus=1, team="a", hours=range(20))
    result = definitions(estate).resolve_job_def("nightly").execute_in_process(partition_key=DAY)
    metadata = {
        event.asset_key.to_user_string(): {key: entry.value for key, entry in event.materialization.metadata.items()}
        for event in result.get_asset_materialization_events()
    }
    assert metadata["opencost_inputs"]["dagster/partition_row_count"] == 20
    assert metadata["daily_facts"]["price_book_cost"] == near(144)
    assert metadata["team_cost"] == near({"dagster/row_count": 3, "total_cost": 144})
    checks = {check.check_name: check.passed for check in result.get_asset_check_evaluations()}
    assert checks == {"money_is_conserved": True, "focus_rules_hold": True, "sources_are_complete": False}


@pytest.mark.parametrize(
    ("relation", "right", "wrong", "check", "message"),
    [
        ("spare_capacity", "hours <> 0", "hours > 100", "money_is_conserved", "Money is not conserved"),
        ("serving_offset", "-portion(", "portion(", "money_is_conserved", "Money is not conserved"),
        ("focus", "'Usage-Based'", "'Weekly'", "focus_rules_hold", "The FOCUS rows break a rule"),
    ],
)
def test_a_fault_in_the_model_blocks_publishing(estate, monkeypatch, relation, right, wrong, check, message):
    estate.serve(DAY, NEXT_DAY)
    estate.request()
    before = estate.run().published()
    sound = engine._relations()[relation]
    monkeypatch.setitem(engine._relations(), relation, dataclasses.replace(sound, sql=sound.sql.replace(right, wrong)))
    job = definitions(estate).resolve_job_def("nightly")
    result = job.execute_in_process(partition_key=NEXT_DAY, raise_on_error=False)
    assert check in [one.check_name for one in result.get_asset_check_evaluations() if not one.passed]
    assert dg.AssetKey("team_cost") not in {event.asset_key for event in result.get_asset_materialization_events()}
    outcome = estate.cli_run(first=NEXT_DAY)
    assert (outcome.code, message in outcome.err) == (1, True)
    # Nor does skipping the check get round it.
    assert not job.execute_in_process(
        asset_selection=list(
            job.asset_layer.selected_asset_keys
            - {
                dg.AssetKey(name)
                for name in ("opencost_inputs", "prometheus_inputs", "gateway_inputs", "daily_facts", "ledger")
            }
        ),
        raise_on_error=False,
    ).success
    assert estate.published() == before


def test_the_schedule_asks_for_the_look_back_and_what_is_missing(estate):
    estate.settings |= {"start": "2026-03-01", "schedule": {"cron": "0 4 * * *", "lookback_days": 2}}
    estate.heartbeat(DAY, NEXT_DAY, "2026-03-04")
    defs = definitions(estate.run(DAY, NEXT_DAY, "2026-03-04"))
    schedule = defs.resolve_schedule_def("nightly_schedule")
    night = datetime(2026, 3, 6, 4, tzinfo=UTC)
    context = dg.build_schedule_context(scheduled_execution_time=night, repository_def=defs.get_repository_def())
    requests = schedule.evaluate_tick(context).run_requests
    ranges = [
        [request.tags[f"dagster/asset_partition_range_{end}"] for end in ("start", "end")] for request in requests
    ]
    assert ranges == [["2026-03-01", "2026-03-01"], ["2026-03-04", "2026-03-05"]]
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("0 4 * * *", "UTC")


def test_secrets_reach_no_event_or_log(estate, monkeypatch, capfd):
    monkeypatch.setenv("KEY", "CANARY-key")
    with servers.serving(lambda request: (400, f"bad request: {dict(request.headers)}")) as server:
        source = {"url": server.url, "api_key_env": "KEY", "headers": {"X-Pass": "CANARY-header"}}
        estate.cluster.update(opencost=source, prometheus=source)
        estate.settings["gateways"] = [source | {"name": "g1"}]
        result = (
            definitions(estate).resolve_job_def("nightly").execute_in_process(partition_key=DAY, raise_on_error=False)
        )
    assert len(result.get_step_failure_events()) == 3
    said = repr([result.all_events, result.dagster_run, capfd.readouterr()])
    assert ("HTTP 400" in said, "CANARY" in said) == (True, False)
