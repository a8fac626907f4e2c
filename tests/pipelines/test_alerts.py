"""What the alert for a failed run says, and where it goes. test_daemon.py has the daemon send one."""

import json

import dagster as dg
import pytest
from aiosmtpd.controller import Controller

from finops.common.errors import ConfigError, FinopsError
from finops.config.workspace import Workspace
from pipelines import daily
from pipelines.graph import definitions_for
from tests.delivery.test_delivery import Mailbox
from tests.support import servers
from tests.support.estate import DAY


@pytest.fixture
def channels(estate, monkeypatch):
    box, port = Mailbox(), servers.free_port()
    controller = Controller(box, "127.0.0.1", port, ready_timeout=60)
    estate.settings["delivery"] = {
        "smtp": {"host": "127.0.0.1", "port": port, "security": "none", "sender": "finops@example.com"},
        "webhook": {"url_env": "HOOK"},
        "operators": ["gone@example.com", "ops@example.com"],
    }
    controller.start()
    with servers.serving(lambda request: (200, "ok")) as hook:
        monkeypatch.setenv("HOOK", f"{hook.url}/CANARY-hook")
        yield box, hook
    controller.stop()


@pytest.fixture
def failed_run(estate):
    """Runs one asset, which must fail, and returns a function that lets the sensor see it."""
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:

        def run(asset, **options):
            estate.write()
            defs = definitions_for(estate.root, Workspace.open(estate.root))
            result = defs.resolve_job_def("nightly").execute_in_process(
                asset_selection=[dg.AssetKey(asset)], instance=instance, raise_on_error=False, **options
            )
            sensor = defs.resolve_sensor_def("failed_run_alert")
            context = dg.build_run_status_sensor_context(
                sensor.name, result.get_run_failure_event(), instance, result.dagster_run
            )
            return lambda: sensor(context.for_run_failure())

        yield run


def posted(hook):
    return [json.loads(request.body)["text"].split("\n")[:-1] for request in hook.seen]


def test_one_bad_channel_stops_no_other(estate, channels, failed_run, monkeypatch):
    box, hook = channels
    alert = failed_run("daily_facts", partition_key=DAY)
    box.refused.add("gone@example.com")
    monkeypatch.delenv("HOOK")
    # The settings that were loaded serve when the file is broken.
    estate.put("finops.yaml", "clusters: [")
    with pytest.raises(FinopsError, match=r"HOOK is not set.*\n.*refused the mail to gone@example\.com"):
        alert()
    [mail] = box.mails["ops@example.com"]
    assert mail["Subject"] == "finops, Test: nightly failed for 2026-03-02"
    assert mail.get_content().startswith("2026-03-02: no hour of cluster c1 has any container")
    del estate.settings["delivery"]
    estate.write()
    alert()
    assert (len(box.mails["ops@example.com"]), hook.seen) == (1, [])


def test_a_foreign_error_is_not_quoted(channels, failed_run, monkeypatch):
    def leak(*_, **__):
        raise ValueError("CANARY")

    monkeypatch.setattr(daily, "_days", leak)
    monkeypatch.setenv("FINOPS_DEBUG", "1")
    failed_run("daily_facts", partition_key=DAY)()
    [[_, reason]] = posted(channels[1])
    assert reason == "The step daily_facts failed (ValueError). See the run's log in Dagster."


@pytest.mark.settled
def test_a_blocking_check_gives_its_reason(estate, channels, failed_run, edit_sql):
    estate.heartbeat()
    estate.run()
    estate.settings["organisation"] = "Settled anew"
    edit_sql("focus", "'Usage-Based'", "'Weekly'")
    failed_run("ledger")()
    [[title, reason, *_]] = posted(channels[1])
    assert (title, reason[:27]) == ("finops, Settled anew: nightly failed", "The FOCUS rows break a rule")


def test_operators_need_a_mail_server(estate):
    estate.settings["delivery"] = {"operators": "ops@example.com"}
    estate.write()
    with pytest.raises(ConfigError, match=r"operators.* Add delivery\.smtp"):
        Workspace.open(estate.root)


def test_a_run_that_cannot_start_gives_its_reason(estate, channels, monkeypatch):
    estate.settings["celery"] = {"broker_url_env": "NO_BROKER"}
    estate.write()
    monkeypatch.setenv("FINOPS_WORKSPACE", str(estate.root))
    with dg.instance_for_test({"telemetry": {"enabled": False}}) as instance:
        result = dg.execute_job(dg.reconstructable(send_on_celery), instance)
        sensor = definitions_for(estate.root, Workspace.open()).resolve_sensor_def("failed_run_alert")
        failure = result.get_run_failure_event()
        sensor(dg.build_run_status_sensor_context(sensor.name, failure, instance, result.dagster_run).for_run_failure())
    [[_, reason]] = posted(channels[1])
    assert reason.startswith("celery (NO_BROKER): the environment variable NO_BROKER is not set.")


def send_on_celery():
    workspace = Workspace.open()
    return definitions_for(workspace.root, workspace).resolve_job_def("send")
