"""A Celery worker for the workspace in FINOPS_WORKSPACE: `celery -A pipelines.worker worker`."""

import sys
import time
from typing import Any

from celery import Task, bootsteps
from celery.worker.state import reserved_requests
from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task

from finops.common.errors import ConfigError, FinopsError
from finops.config.operation import Celery
from finops.config.workspace import Workspace
from pipelines.broker import configured_executor

_MOST_ATTEMPTS = 3
_REMEMBERED_SECONDS = 7 * 24 * 3600


class Step(Task):  # type: ignore[misc]
    """Gives up on a step that kills each worker that takes it, which would else go round for ever."""

    def before_start(self, task_id: str, *_: Any) -> None:
        key = f"finops-attempts-{task_id}"
        attempt, _expires = self.backend.client.pipeline().incr(key).expire(key, _REMEMBERED_SECONDS).execute()
        if attempt > _MOST_ATTEMPTS:
            raise FinopsError(
                f"{_MOST_ATTEMPTS} workers died during this step. Give them more memory, or lower memory_limit."
            )


class KeepSteps(bootsteps.StartStopStep):  # type: ignore[misc]
    """Renews the hold on our steps. Celery alone cannot tell a long step from a dead worker."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    renewal: Any = None

    def start(self, consumer: Any) -> None:
        channel = consumer.task_consumer.channel
        self.renewal = consumer.timer.call_repeatedly(channel.visibility_timeout / 5, self._renew, (channel,))

    def stop(self, _: Any) -> None:
        if self.renewal:
            self.renewal.cancel()

    shutdown = stop

    @staticmethod
    def _renew(channel: Any) -> None:
        if held := {request.message.delivery_tag: time.time() for request in list(reserved_requests)}:
            with channel.conn_or_acquire() as client:
                client.zadd(channel.unacked_index_key, held, xx=True)


def _settings() -> Celery:
    workspace = Workspace.open()
    if not workspace.settings.celery:
        raise ConfigError(f"finops.yaml in {workspace.root} has no `celery`. Add it, with broker_url_env.")
    return workspace.settings.celery


try:
    app = make_app(configured_executor(_settings()).app_args())  # type: ignore[no-untyped-call]
except FinopsError as error:
    print(error, file=sys.stderr)
    sys.exit(error.exit_code)
app.steps["consumer"].add(KeepSteps)
create_task(app, base=Step)  # type: ignore[no-untyped-call]
