"""Runs on Celery workers, with a real Redis and Dagster's PostgreSQL storage."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys

import dagster as dg
import pytest
import redis
import yaml

from finops.common.errors import FinopsError
from finops.config.workspace import Workspace
from finops.store.atomic import locked
from finops.store.data_folder import DataFolder
from pipelines.executor import CannotStartError
from pipelines.graph import definitions_for, range_tags
from tests.support import servers
from tests.support.estate import DAY, NEXT_DAY, Estate, near

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["celery", "kombu", "redis", "dagster_celery", "dagster_postgres", "boto3"]))
from finops.cli.main import main
main()
"""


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


def takers(instance, step):
    """The workers that have begun the step, in order."""
    events = [entry.dagster_event for run in instance.get_runs() for entry in instance.all_logs(run.run_id)]
    notes = [one.engine_event_data.metadata for one in events if one and one.is_engine_event and one.step_key == step]
    return [note["Celery worker"].value for note in notes if "Celery worker" in note]


@pytest.mark.early
def test_a_run_outlives_a_killed_worker(estate, broker, instance, tmp_path):
    estate.serve(DAY, NEXT_DAY)
    estate.pod("job", gpus=2, team="a")
    estate.dcgm(0.5, pod="job")
    estate.request()
    estate.request(day=NEXT_DAY)
    estate.write()
    alone = Estate.existing(shutil.copytree(estate.root, tmp_path / "alone"))
    with contextlib.ExitStack() as stack:

        def start(name, *command):
            return stack.enter_context(servers.process_group(command, tmp_path / f"{name}.log", cwd=tmp_path))

        celery = [servers.PROGRAMS / "celery", "-A", "pipelines.worker", "worker", "--loglevel", "INFO"]
        workers = {name: start(name, *celery, "--hostname", name) for name in ("one@test", "two@test")}
        queue = stack.enter_context(redis.Redis.from_url(broker))
        # With the lock taken, the step begins on its first day and then waits.
        with locked(DataFolder(Workspace.open(estate.root)).snapshot("usage", DAY).lock):
            execute = [servers.PROGRAMS / "dagster", "job", "execute", "-m", "pipelines.definitions", "-j", "nightly"]
            run = start("run", *execute, "--tags", str(range_tags(DAY, NEXT_DAY)).replace("'", '"'))
            single = start("alone", sys.executable, "-c", WITHOUT_EXTRAS, "run", "--workspace", alone.root,
                           "--from", DAY, "--to", NEXT_DAY)  # fmt: skip

            def has_begun():
                assert run.poll() is None, (tmp_path / "run.log").read_text()[-3000:]
                return takers(instance, "daily_usage") and any(estate.root.glob("data/scratch/*"))

            servers.wait_until(has_begun, "a worker to begin on a day", seconds=300)
            holds = set()

            def is_renewed():
                holds.update(queue.zrange("unacked_index", 0, -1, withscores=True))
                return len(holds) > len(dict(holds)) and len(takers(instance, "daily_usage")) == 1

            servers.wait_until(is_renewed, "the worker to renew its hold on the step")
            [victim] = takers(instance, "daily_usage")
            os.killpg(workers.pop(victim).pid, signal.SIGKILL)
        assert run.wait(300) == 0, (tmp_path / "run.log").read_text()[-3000:]
        assert single.wait(300) == 0, (tmp_path / "alone.log").read_text()[-3000:]
    assert takers(instance, "daily_usage") == [victim, *workers]
    # Two days of 144: `a` holds two GPUs for a day, and `search` is the only caller of a model on one GPU.
    assert estate.teams() == near({"a": 48, "search": 48, "__idle__": 192})
    assert estate.tables() == alone.tables()
    [stored] = instance.get_runs()
    assert stored.is_success
    kept = [stored, instance.get_job_snapshot(stored.job_snapshot_id), *instance.all_logs(stored.run_id)]
    logs = [path for path in [*tmp_path.glob("*.log"), *(tmp_path / "dagster").rglob("*")] if path.is_file()]
    assert "CANARY" not in repr(kept) + "".join(path.read_text() for path in logs)


def test_a_step_that_kills_every_worker_is_given_up(estate, broker):
    estate.write()
    from pipelines.worker import app

    step = app.tasks["execute_plan"]
    for _ in range(3):
        step.before_start("a-task", (), {})
    step.before_start("another", (), {})
    with pytest.raises(FinopsError, match="3 workers died during this step"):
        step.before_start("a-task", (), {})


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
    worker = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (worker.returncode, worker.stderr.count("\n"), "CANARY" in worker.stderr) == (2, 1, False)


def test_without_the_extra_the_error_names_it(estate, monkeypatch):
    estate.settings["celery"] = {"broker_url_env": "BROKER"}
    monkeypatch.delitem(sys.modules, "pipelines.broker", raising=False)
    monkeypatch.setitem(sys.modules, "dagster_celery.executor", None)
    with pytest.raises(CannotStartError, match="Install finops with the extra `celery`"):
        start_executor(estate)
