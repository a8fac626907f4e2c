"""The asset graph, its checks and its schedule."""

from datetime import UTC, datetime

import dagster as dg
import pytest

from finops import schema
from finops.common.days import HOUR
from finops.config.workspace import Workspace
from pipelines.graph import definitions_for
from tests.support import servers
from tests.support.estate import DAY, NEXT_DAY, Estate, near


def definitions(estate):
    estate.write()
    return definitions_for(estate.root, Workspace.open(estate.root))


def test_the_graph_leads_from_the_sources_to_every_table(estate):
    defs = definitions(estate)
    dg.Definitions.validate_loadable(defs)
    graph = defs.resolve_asset_graph()
    nodes = {key.to_user_string(): graph.get(key) for key in graph.get_all_asset_keys()}
    sources = {"opencost_inputs", "prometheus_inputs", "slurm_inputs", "gateway_inputs", "bill_inputs"}
    hand_kept, daily = {"price_book", "rules"}, {"daily_usage", "daily_facts"}
    assert set(nodes) == sources | hand_kept | daily | {"closed_months", "focus_exports"} | set(schema.tables())
    assert {name for name, node in nodes.items() if node.is_partitioned} == sources | daily
    parents = {name: {key.to_user_string() for key in node.parent_keys} for name, node in nodes.items()}
    assert parents["daily_usage"] == sources - {"bill_inputs"} | hand_kept
    assert parents["daily_facts"] == sources | hand_kept | {"daily_usage"}
    assert parents["ledger"] == {"daily_facts", "node_price", "corrections", "coverage", "bill_inputs"} | hand_kept
    assert parents["namespace_cost"] == {"ledger"}
    # A team's cost centre follows its renames, which the month's use tells from mergers.
    assert parents["team_cost"] == {"namespace_cost", "rules", "daily_facts", "node_price", "coverage", "bill_inputs"}
    assert parents["corrections"] == {"closed_months", "daily_facts", "rules"}
    assert all(not parents[name] & set(schema.tables()) for name in ("node_price", "coverage", "periods"))
    assert all(node.description for node in nodes.values())
    assert nodes["daily_facts"].backfill_policy.max_partitions_per_run == 31


@pytest.mark.parametrize(
    ("cron", "hours"), [("30 2 * * *", (30, 54)), ("0 2 * * 1-5", (78, 150)), ("@hourly", (30, 54))]
)
def test_an_asset_is_stale_once_the_schedule_has_missed_it(estate, cron, hours):
    estate.settings["schedule"] = {"cron": cron}
    specs = {spec.key.to_user_string(): spec for spec in definitions(estate).resolve_all_asset_specs()}
    assert {name for name, spec in specs.items() if not spec.freshness_policy} == {
        "price_book",
        "rules",
        "closed_months",
    }
    policy = specs["team_cost"].freshness_policy
    assert tuple(window.to_timedelta() / HOUR for window in (policy.warn_window, policy.fail_window)) == hours


def materialised(result):
    return {(event.asset_key.to_user_string(), event.partition) for event in result.get_asset_materialization_events()}


def test_any_table_can_be_selected_alone_and_days_priced_again_are_reported(ran):
    ran.hardware["classes"]["box"]["depreciation_years"] = 20
    job = definitions(ran).resolve_job_def("nightly")
    for key in map(dg.AssetKey, [*schema.tables(), "focus_exports"]):
        assert job.get_subset(asset_selection={key}).asset_layer.selected_asset_keys == {key}
    result = job.execute_in_process(asset_selection=[dg.AssetKey("team_cost")])
    assert materialised(result) == {("team_cost", None), ("daily_facts", DAY)}
    assert ran.teams() == near({"a": 12, "__idle__": 60})


def test_the_ledger_or_a_check_alone_publishes_nothing(ran):
    before = ran.published()
    ran.hardware["classes"]["box"]["depreciation_years"] = 20
    check = dg.AssetCheckKey(dg.AssetKey("ledger"), "money_is_conserved")
    job = definitions(ran).resolve_job_def("nightly")
    result = job.get_subset(asset_selection=set(), asset_check_selection={check}).execute_in_process()
    assert [one.passed for one in result.get_asset_check_evaluations()] == [True]
    up_to_the_ledger = ["node_price", "corrections", "ledger"]
    result = job.execute_in_process(asset_selection=list(map(dg.AssetKey, up_to_the_ledger)))
    assert materialised(result) == {(name, None) for name in up_to_the_ledger}
    assert ran.published() == before


def test_a_selection_without_usage_still_waits_for_its_sources(estate):
    estate.heartbeat()
    keys = [dg.AssetKey("opencost_inputs"), dg.AssetKey("daily_facts")]
    result = definitions(estate).resolve_job_def("nightly").execute_in_process(asset_selection=keys, partition_key=DAY)
    assert materialised(result) == {("opencost_inputs", DAY), ("daily_usage", DAY), ("daily_facts", DAY)}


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


def a_model_with_a_caller(root):
    estate = Estate(root)
    estate.serve(DAY, NEXT_DAY)
    estate.request()
    return estate.run()


@pytest.mark.parametrize(
    ("relation", "right", "wrong", "check", "message"),
    [
        ("spare_capacity", "hours <> 0", "hours > 100", "money_is_conserved", "Money is not conserved"),
        ("serving_offset", "-sum(portion(", "sum(portion(", "money_is_conserved", "Money is not conserved"),
        ("ledger", "'SelfHostedTokens'", "'Undeclared'", "money_is_conserved", "Money is not conserved"),
        ("focus", "'Usage-Based'", "'Weekly'", "focus_rules_hold", "The FOCUS rows break a rule"),
    ],
)
def test_a_fault_in_the_model_blocks_publishing(built_once, tmp_path, edit_sql, relation, right, wrong, check, message):
    estate = built_once(a_model_with_a_caller).copy_to(tmp_path / "copy")
    before = estate.published()
    edit_sql(relation, right, wrong)
    job = definitions(estate).resolve_job_def("nightly")
    result = job.execute_in_process(partition_key=NEXT_DAY, raise_on_error=False)
    assert check in [one.check_name for one in result.get_asset_check_evaluations() if not one.passed]
    assert dg.AssetKey("team_cost") not in {event.asset_key for event in result.get_asset_materialization_events()}
    outcome = estate.cli_run(first=NEXT_DAY)
    assert (outcome.code, message in outcome.err) == (1, True)
    # Nor does skipping the check get round it.
    assert not job.execute_in_process(asset_selection=[dg.AssetKey("team_cost")], raise_on_error=False).success
    assert estate.published() == before


def test_the_schedule_asks_for_the_look_back_and_what_is_missing(estate):
    estate.settings |= {"start": "2026-03-01", "schedule": {"cron": "0 4 * * *", "lookback_days": 2}}
    estate.heartbeat(DAY, NEXT_DAY, "2026-03-04")
    defs = definitions(estate.run(DAY, NEXT_DAY, "2026-03-04", depth="settled"))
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
