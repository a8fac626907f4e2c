"""Declares the sensor that reports a failed run."""

from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path

import dagster as dg

from finops.common.days import days_between
from finops.common.errors import ConfigError
from finops.common.figures import printable
from finops.config.settings import Settings
from finops.config.workspace import Workspace
from finops.delivery.failed_run import report_failed_run
from finops.delivery.messages import Message
from finops.pipeline.outage import publish_outage
from pipelines.executor import CannotStartError
from pipelines.resources import has_failed_source

_LONGEST_TEXT = 3000
_SEE_LOG = "See the run's log in Dagster."


def failure_sensor(
    name: str, root: Path, loaded: Settings | None, is_ours: Callable[[dg.DagsterRun], bool]
) -> dg.SensorDefinition:
    @dg.run_failure_sensor(
        name=name,
        description="Posts why a run failed to delivery.webhook, and mails it to delivery.operators.",
        minimum_interval_seconds=15,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.RunFailureSensorContext) -> None:
        if not is_ours(context.dagster_run):
            return
        try:
            workspace = Workspace.open(root)
        except ConfigError:
            # A broken finops.yaml may be the very failure to report.
            if loaded is None:
                return
            workspace = Workspace(root, loaded)
        if (days := _days(context.dagster_run)) and has_failed_source(context.get_step_failure_events()):
            publish_outage(workspace, days_between(date.fromisoformat(days[0]), date.fromisoformat(days[-1])))
        report_failed_run(workspace, _message(context, workspace.settings.organisation))

    return sensor


def _days(run: dg.DagsterRun) -> list[str]:
    """Returns the run's first and last day, or its only one."""
    tags = ("asset_partition_range_start", "asset_partition_range_end", "partition")
    return list(dict.fromkeys(filter(None, (run.tags.get(f"dagster/{tag}") for tag in tags))))[:2]


def _message(context: dg.RunFailureSensorContext, organisation: str) -> Message:
    run = context.dagster_run
    days = " to ".join(_days(run))
    job = "a run" if run.job_name.startswith("__") else run.job_name
    reasons = "\n".join(dict.fromkeys(_reasons(context)))[:_LONGEST_TEXT]
    title = f"finops, {printable(organisation)}: {job} failed" + (f" for {days}" if days else "")
    return Message(("failed run", run.run_id), title, f"{reasons}\nDagster run {run.run_id}")


def _reasons(context: dg.RunFailureSensorContext) -> Iterator[str]:
    """Only our own messages are repeated. A library's message may quote a source or a secret."""
    steps = context.get_step_failure_events()
    for event in steps:
        failure = event.step_failure_data
        if (ours := failure.user_failure_data) and "files" in ours.metadata:
            # DuckDB's words about a user's query may quote a row.
            yield f"Everything is published but the tables of {ours.metadata['files'].value}. {_SEE_LOG}"
        elif ours and "exit_code" in ours.metadata:
            yield str(ours.description)
        else:
            cause = failure.error and (failure.error.cause or failure.error)
            yield f"The step {event.step_key} failed{f' ({cause.cls_name})' if cause else ''}. {_SEE_LOG}"
    if not steps:
        error = getattr(context.failure_event.event_specific_data, "error", None)
        if error and error.cls_name == CannotStartError.__name__:
            yield error.message.partition(": ")[2].strip()
        else:
            yield f"The run could not start, or was cut short{f' ({error.cls_name})' if error else ''}. {_SEE_LOG}"
