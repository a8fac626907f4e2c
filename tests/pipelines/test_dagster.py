"""The asset graph, its checks and its schedule."""

import subprocess
import sys
from datetime import UTC, datetime
from functools import cache

import dagster as dg
import pytest

from finops import schema
from finops.common.days import HOUR
from finops.config.workspace import Workspace
from finops.store.present import Present
from pipelines.daily import divided
from pipelines.graph import definitions_for, range_tags
from pipelines.order import require_order
from tests.support import servers
from tests.support.estate import DAY, NEXT_DAY, Estate, near
from tests.support.month_end import price

COPIES = {
    "s3": {"bucket": "costs", "endpoint": "http://127.0.0.1:1", "access_key_env": "KEY", "secret_key_env": "SECRET"},
    "postgres": {"url_env": "COSTS"},
}
WITHOUT_DAGSTER_OR_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["dagster", "pipelines", "celery", "kombu", "redis", "boto3"]))
from finops.cli.main import main
main()
"""


def definitions(estate):
    estate.write()
    return definitions_for(estate.root, Workspace.open(estate.root))


def test_the_graph_leads_from_the_sources_to_every_table(estate):
    defs = definitions(estate)
    dg.Definitions.validate_loadable(defs)
    graph = defs.resolve_asset_graph()
    nodes = {key.to_user_string(): graph.get(key) for key in graph.get_all_asset_keys()}
    sources = {"opencost_inputs", "prometheus_inputs", "slurm_inputs", "gateway_inputs", "meter_inputs", "bill_inputs"}
    hand_kept, daily = {"price_book", "rules"}, {"daily_usage", "daily_facts"}
    assert set(nodes) == sources | hand_kept | daily | {"closed_months", "focus_exports"} | set(schema.tables())
    assert {name for name, node in nodes.items() if node.is_partitioned} == sources | daily
    parents = {name: {key.to_user_string() for key in node.parent_keys} for name, node in nodes.items()}
    assert parents["daily_usage"] == sources - {"bill_inputs"} | hand_kept
    assert parents["daily_facts"] == {"daily_usage", "bill_inputs"}
    assert parents["corrections"] == {"closed_months", "daily_facts"}
    assert parents["ledger"] == {"node_price", "corrections", "coverage"}
    assert (parents["namespace_cost"], parents["team_cost"]) == ({"ledger"}, {"namespace_cost"})

    @cache
    def ancestors(name):
        return parents[name].union(*map(ancestors, parents[name]))

    assert not [(name, one) for name in nodes for one in parents[name] if ancestors(one) & parents[name]]
    assert all(sources | hand_kept | daily <= ancestors(name) for name in schema.tables())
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


def test_a_check_can_be_selected_alone(ran):
    ran.hardware["classes"]["box"]["depreciation_years"] = 20
    check = dg.AssetCheckKey(dg.AssetKey("ledger"), "money_is_conserved")
    job = definitions(ran).resolve_job_def("nightly")
    result = job.get_subset(asset_selection=set(), asset_check_selection={check}).execute_in_process()
    assert [one.passed for one in result.get_asset_check_evaluations()] == [True]
    assert materialised(result) == {("daily_facts", DAY)}
    assert ran.teams() == near({"a": 12, "__idle__": 60})


def steps_awaited(job):
    waits_for = job.graph.dependency_structure.all_upstream_outputs_from_node
    return {node.name: {output.node_name for output in waits_for(node.name)} for node in job.nodes}


def test_the_steps_of_a_run_come_in_order(estate):
    estate.settings |= COPIES
    job = definitions(estate).resolve_job_def("nightly")
    sources = {"opencost_inputs", "prometheus_inputs", "slurm_inputs", "gateway_inputs", "meter_inputs"}
    assert steps_awaited(job) == {name: set() for name in sources | {"bill_inputs"}} | {
        "daily_usage": sources,
        "daily_facts": {"daily_usage", "bill_inputs"},
        "published": {"daily_facts"},
        "s3_exports": {"published"},
        "postgres_tables": {"published"},
    }


@pytest.mark.parametrize(
    ("selected", "is_ordered"),
    [
        ("opencost_inputs daily_facts", False),
        ("opencost_inputs bill_inputs daily_facts", False),
        ("daily_facts team_cost", False),
        ("team_cost postgres_tables", False),
        ("bill_inputs daily_usage", True),
        ("ledger team_cost", True),
        ("daily_usage daily_facts coverage team_cost", True),
        ("team_cost focus_exports s3_exports", True),
    ],
)
def test_a_selection_is_refused_if_a_step_would_not_wait(estate, selected, is_ordered):
    estate.settings |= COPIES
    job = definitions(estate).resolve_job_def("nightly")
    keys = list(map(dg.AssetKey, selected.split()))
    part = job.get_subset(asset_selection=set(keys))
    if is_ordered:
        require_order(set(selected.split()))
        assert "daily_facts" not in selected or steps_awaited(part)["published"] == {"daily_facts"}
    else:
        with pytest.raises(dg.DagsterError) as refusal:
            job.execute_in_process(asset_selection=keys, partition_key=DAY if part.partitions_def else None)
        assert "but not the assets between them" in str(refusal.value.__cause__)


def test_the_facts_bring_their_usage_up_to_date(estate):
    estate.heartbeat()
    job = definitions(estate.run(depth="on_demand")).resolve_job_def("nightly")
    result = job.execute_in_process(asset_selection=[dg.AssetKey("daily_facts")], partition_key=DAY)
    assert materialised(result) == {("daily_usage", DAY), ("daily_facts", DAY)}


def test_a_cure_names_the_setting_of_the_resource(estate, monkeypatch):
    monkeypatch.setenv("FINOPS_WORKSPACE", str(estate.root))
    job = definitions(estate).resolve_job_def("nightly").get_subset(asset_selection={dg.AssetKey("daily_facts")})
    [failure] = job.execute_in_process(partition_key=DAY, raise_on_error=False).get_step_failure_events()
    message = failure.step_failure_data.user_failure_data.description
    assert ("set `allow_gaps: true` on the resource `workspace`" in message, " --" in message) == (True, False)
    cured = {"resources": {"workspace": {"config": {"allow_gaps": True}}}}
    assert job.execute_in_process(cured, partition_key=DAY).success


@pytest.mark.parametrize(("days", "lengths"), [(1, []), (2, [1, 1]), (3, [1, 2]), (16, [8, 8]), (31, [7, 8, 8, 8])])
def test_the_days_of_a_run_are_divided_evenly(days, lengths):
    ranges = divided(keys := [f"2026-03-{day:02}" for day in range(1, days + 1)])
    assert [len(one) for one in ranges] == lengths
    assert [key for one in ranges for key in one] == (keys if lengths else [])


def run_by_the_command_line(root):
    """Two days cost 144 each. `a` holds two GPUs for a day, and `search` is the only caller of a model on one GPU."""
    estate = Estate(root)
    estate.serve(DAY, NEXT_DAY)
    estate.pod("job", gpus=2, team="a")
    estate.dcgm(0.5, pod="job")
    estate.request()
    estate.request(day=NEXT_DAY)
    estate.write()
    command = [sys.executable, "-c", WITHOUT_DAGSTER_OR_EXTRAS, "run", "--from", DAY, "--to", NEXT_DAY]
    run = subprocess.run([*command, "--workspace", root], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return estate


def test_the_command_line_needs_no_dagster(built_once):
    assert built_once(run_by_the_command_line).teams() == near({"a": 48, "search": 48, "__idle__": 192})


def test_dagster_gives_the_rows_of_the_command_line(built_once, tmp_path):
    expected = built_once(run_by_the_command_line)
    estate = expected.fresh_copy(tmp_path / "copy")
    definitions(estate).resolve_job_def("nightly").execute_in_process(tags=range_tags(DAY, NEXT_DAY))
    assert estate.tables() == expected.tables()


def test_one_day_is_not_divided_among_workers(estate):
    estate.pod("job", gpus=1)
    estate.settings["celery"] = {"broker_url_env": "BROKER"}
    job = definitions(estate.run(depth="on_demand")).resolve_job_def("nightly")
    result = job.execute_in_process(asset_selection=[dg.AssetKey("daily_usage")], partition_key=DAY)
    steps = [event.step_key for event in result.get_step_success_events()]
    assert steps == ["daily_usage.divide_usage", "daily_usage.report_usage"]
    [event] = result.get_asset_materialization_events()
    assert (event.partition, event.materialization.metadata["dagster/partition_row_count"].value > 0) == (DAY, True)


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
    estate.serve()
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
    result = job.execute_in_process(partition_key=DAY, raise_on_error=False)
    assert check in [one.check_name for one in result.get_asset_check_evaluations() if not one.passed]
    assert dg.AssetKey("team_cost") not in {event.asset_key for event in result.get_asset_materialization_events()}
    outcome = estate.cli_run()
    assert (outcome.code, message in outcome.err) == (1, True)
    # Nor does skipping the check get round it.
    assert not job.execute_in_process(asset_selection=[dg.AssetKey("team_cost")], raise_on_error=False).success
    assert estate.published() == before


def test_the_schedule_asks_for_the_look_back_and_what_is_missing(estate):
    estate.settings |= {"start": "2026-03-01", "schedule": {"cron": "0 4 * * *", "lookback_days": 2}}
    estate.heartbeat(DAY, NEXT_DAY, "2026-03-04")
    defs = definitions(price(estate, DAY, NEXT_DAY, "2026-03-04"))
    schedule = defs.resolve_schedule_def("nightly_schedule")
    night = datetime(2026, 3, 6, 4, tzinfo=UTC)
    context = dg.build_schedule_context(scheduled_execution_time=night, repository_def=defs.get_repository_def())
    requests = schedule.evaluate_tick(context).run_requests
    ranges = [
        [request.tags[f"dagster/asset_partition_range_{end}"] for end in ("start", "end")] for request in requests
    ]
    assert ranges == [["2026-03-01", "2026-03-01"], ["2026-03-04", "2026-03-05"]]
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("0 4 * * *", "UTC")


def test_the_hourly_job_saves_the_last_hour_and_is_off_until_it_is_turned_on(estate):
    estate.pod("job", gpus=1, team="a")
    estate.settings["until"] = NEXT_DAY
    defs = definitions(estate)
    assert defs.resolve_schedule_def("now_schedule").default_status == dg.DefaultScheduleStatus.STOPPED
    assert defs.resolve_job_def("now").execute_in_process().success
    assert [path.name for path in (estate.root / "data").iterdir()] == ["now.json"]
    assert {row.team: row.cost for row in Present.saved_in(estate.root / "data").cost} == {"a": 1, "__idle__": 5}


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
