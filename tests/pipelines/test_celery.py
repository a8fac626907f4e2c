"""Runs on Celery workers, with a real Redis and Dagster's PostgreSQL storage."""

import contextlib
import os
import signal
import subprocess
import sys

import dagster as dg
import pytest
import redis
import yaml
from dagster._grpc.types import ExecuteStepArgs
from dagster._serdes import pack_value

from finops.common.errors import FinopsError
from finops.config.workspace import Workspace
from finops.store.atomic import locked
from finops.store.data_folder import DataFolder
from pipelines.executor import CannotStartError
from pipelines.graph import definitions_for, range_tags
from tests.conftest import ROOT
from tests.pipelines.test_dagster import run_by_the_command_line
from tests.support import servers
from tests.support.estate import DAY, NEXT_DAY

USAGE_STEPS = [f"daily_usage.build_usage[{day}_to_{day}]".replace("-", "_") for day in (DAY, NEXT_DAY)]


def nightly():
    workspace = Workspace.open()
    return definitions_for(workspace.root, workspace).resolve_job_def("nightly")


def launch():
    """Runs both days. The steps of three sources are left out, as each would start a process and find nothing to do."""
    unused = {dg.AssetKey(f"{kind}_inputs") for kind in ("slurm", "bill", "meter")}
    assets = list(nightly().asset_layer.executable_asset_keys - unused)
    job, tags = dg.reconstructable(nightly), range_tags(DAY, NEXT_DAY)
    sys.exit(not dg.execute_job(job, dg.DagsterInstance.get(), asset_selection=assets, tags=tags).success)


@pytest.fixture
def broker(estate, tmp_path, monkeypatch):
    estate.settings["celery"] = {"broker_url_env": "BROKER", "redeliver_after_seconds": 5}
    with servers.real_redis(tmp_path) as address:
        monkeypatch.setenv("BROKER", address)
        monkeypatch.setenv("FINOPS_WORKSPACE", str(estate.root))
        yield address


@pytest.fixture
def instance(tmp_path, monkeypatch):
    home = tmp_path / "dagster"
    home.mkdir()
    storage = {"postgres": {"postgres_url": {"env": "DAGSTER_DB"}}}
    (home / "dagster.yaml").write_text(yaml.safe_dump({"telemetry": {"enabled": False}, "storage": storage}))
    monkeypatch.setenv("DAGSTER_HOME", str(home))
    with servers.real_postgres() as address:
        monkeypatch.setenv("DAGSTER_DB", address)
        with dg.DagsterInstance.from_config(str(home)) as opened:
            yield opened


def engine_events(instance, step):
    events = [entry.dagster_event for run in instance.get_runs() for entry in instance.all_logs(run.run_id)]
    return [one for one in events if one and one.is_engine_event and one.step_key == step]


def takers(instance, step):
    """Returns the workers that have begun the step, in order."""
    notes = [one.engine_event_data.metadata for one in engine_events(instance, step)]
    return [note["Celery worker"].value for note in notes if "Celery worker" in note]


@pytest.mark.early
def test_workers_share_a_backfill_which_outlives_one_of_them(built_once, estate, broker, instance, tmp_path):
    alone = built_once(run_by_the_command_line)
    workers_setting = {"celery": estate.settings["celery"]}
    estate = alone.fresh_copy(estate.root)
    estate.settings |= workers_setting
    estate.write()
    with contextlib.ExitStack() as stack:

        def start(name, *command):
            return stack.enter_context(servers.process_group(command, tmp_path / f"{name}.log", cwd=ROOT))

        def wait_until(is_ready, what):
            def is_ready_or_over():
                for name, process in {"run": run, **workers}.items():
                    assert process.poll() is None, (tmp_path / f"{name}.log").read_text()[-3000:]
                return is_ready()

            servers.wait_until(is_ready_or_over, what, pause=0.5)

        celery = [servers.PROGRAMS / "celery", "-A", "pipelines.worker", "worker", "--loglevel", "INFO"]
        workers = {name: start(name, *celery, "--hostname", name) for name in ("one@test", "two@test")}
        queue = stack.enter_context(redis.Redis.from_url(broker))
        # With the lock taken, a step begins on its day and then waits.
        with locked(DataFolder(Workspace.open(estate.root)).snapshot("usage", DAY).lock):
            run = start("run", sys.executable, "-c", f"from {__name__} import launch; launch()")
            wait_until(lambda: all(takers(instance, step) for step in USAGE_STEPS), "each day to have a worker")
            [victim], [survivor] = (takers(instance, step) for step in USAGE_STEPS)
            assert victim != survivor
            holds = set()

            def is_renewed():
                holds.update(queue.zrange("unacked_index", 0, -1, withscores=True))
                return len(holds) > len(dict(holds)) and any(estate.root.glob("data/scratch/*"))

            wait_until(is_renewed, "the workers to begin, and to renew their hold on the steps")
            assert takers(instance, USAGE_STEPS[0]) == [victim]
            os.killpg(workers.pop(victim).pid, signal.SIGKILL)
        servers.wait_until(lambda: run.poll() is not None or workers[survivor].poll() is not None, "the run")
        assert run.poll() == 0, (tmp_path / "run.log").read_text()[-3000:]
    assert takers(instance, USAGE_STEPS[0]) == [victim, survivor]
    death = f"The worker {victim} died during this step. {survivor} starts it again."
    assert death in [event.message for event in engine_events(instance, USAGE_STEPS[0])]
    assert len(takers(instance, "published")) == 1
    assert instance.get_materialized_partitions(dg.AssetKey("daily_facts")) == {DAY, NEXT_DAY}
    assert estate.tables() == alone.tables()
    [stored] = instance.get_runs()
    assert stored.is_success
    kept = [stored, instance.get_job_snapshot(stored.job_snapshot_id), *instance.all_logs(stored.run_id)]
    logs = [path for path in [*tmp_path.glob("*.log"), *(tmp_path / "dagster").rglob("*")] if path.is_file()]
    assert "CANARY" not in repr(kept) + "".join(path.read_text() for path in logs)


def test_a_step_that_kills_every_worker_is_given_up(estate, broker):
    estate.write()
    from pipelines.worker import app

    with dg.instance_for_test({"telemetry": {"enabled": False}}) as instance:
        job = dg.reconstructable(nightly)
        run = instance.create_run_for_job(job.get_definition(), tags={"dagster/partition": DAY})
        arguments = ExecuteStepArgs(job.get_python_origin(), run.run_id, ["published"], instance.get_ref())
        step, given = app.tasks["execute_plan"], {"execute_step_args_packed": pack_value(arguments)}
        for task in ["a-task", "a-task", "a-task", "another"]:
            step.before_start(task, (), given)
        with pytest.raises(FinopsError, match="3 workers died during this step"):
            step.before_start("a-task", (), given)
        *_, last = deaths = [event.message for event in engine_events(instance, "published")]
    assert (len(deaths), last.endswith("Give them more memory, or lower memory_limit.")) == (3, True)


def start_executor(estate):
    estate.write()
    job = definitions_for(estate.root, Workspace.open(estate.root)).resolve_job_def("nightly")
    return job.executor_def.executor_creation_fn(None)


def test_a_bad_broker_is_one_clear_message(estate, broker, monkeypatch):
    faults = {
        "": "BROKER is not set",
        broker.replace("CANARY-redis", "CANARY-wrong"): "refused the login",
        broker.replace("CANARY-redis", "CANARY/x"): "is no Redis address",
        broker.replace("redis://", "amqp://"): "is no Redis address",
        f"redis://:CANARY@127.0.0.1:{servers.free_port()}": "cannot be reached",
    }
    for address, expected in faults.items():
        monkeypatch.setenv("BROKER", address)
        with pytest.raises(CannotStartError, match=rf"celery \(BROKER\).* {expected}") as failure:
            start_executor(estate)
        assert "CANARY" not in str(failure.value)
        assert failure.value.__context__ is None
    monkeypatch.setenv("BROKER", broker.replace("CANARY-redis", "CANARY/x"))
    command = [servers.PROGRAMS / "celery", "-A", "pipelines.worker", "worker"]
    worker = subprocess.run(command, capture_output=True, text=True)
    assert (worker.returncode, worker.stderr.count("\n"), "CANARY" in worker.stderr) == (2, 1, False)


def test_without_the_extra_the_error_names_it(estate, monkeypatch):
    estate.settings["celery"] = {"broker_url_env": "BROKER"}
    monkeypatch.delitem(sys.modules, "pipelines.broker", raising=False)
    monkeypatch.setitem(sys.modules, "dagster_celery.executor", None)
    with pytest.raises(CannotStartError, match="Install finops with the extra `celery`"):
        start_executor(estate)
