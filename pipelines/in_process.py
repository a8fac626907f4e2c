"""Materialises the assets in this process, for `finops run`."""

import os
from dataclasses import asdict
from datetime import date

import dagster as dg

from finops.common.days import unbroken_ranges
from finops.common.errors import ConfigError, FinopsError, RunInterruptedError
from finops.common.run_options import RunOptions
from finops.config.workspace import Workspace
from finops.run.outage import publish_outage
from pipelines.daily import ASSET_OF_STEP, Fetch
from pipelines.graph import build_definitions, range_tags
from pipelines.resources import Progress, WorkspaceResource, has_failed_source

_DAILY_ASSETS = [dg.AssetKey(name) for name in ASSET_OF_STEP.values()]


def run_days(workspace: Workspace, days: list[date], options: RunOptions, progress: Progress, fetch: Fetch) -> None:
    resource = WorkspaceResource(path=str(workspace.root), **asdict(options))
    definitions = build_definitions(resource, days[0], days[-1], workspace.settings, progress, fetch)
    job = definitions.resolve_job_def("nightly")
    level = "DEBUG" if os.environ.get("FINOPS_DEBUG") else "CRITICAL"
    ranges = unbroken_ranges(days)
    for first, last in ranges:
        try:
            result = job.execute_in_process(
                run_config={"loggers": {"console": {"config": {"log_level": level}}}},
                tags=range_tags(first, last),
                # Only the last range publishes, so that a failure in any leaves what was published as it was.
                asset_selection=None if last == days[-1] else _DAILY_ASSETS,
                raise_on_error=False,
            )
        except dg.DagsterExecutionInterruptedError:
            raise RunInterruptedError from None
        if not result.success:
            failure = _failure(result)
            if has_failed_source(result.get_step_failure_events()) and not isinstance(failure, RunInterruptedError):
                publish_outage(workspace, [day for day in days if day <= last])
            raise failure


def _failure(result: dg.ExecuteInProcessResult) -> FinopsError:
    messages, kind = [], FinopsError
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if (ours := failure.user_failure_data) and "exit_code" in ours.metadata:
            messages.append(str(ours.description))
            kind = ConfigError if ours.metadata["exit_code"].value == ConfigError.exit_code else kind
        elif failure.error and failure.error.cls_name != "DagsterExecutionInterruptedError":
            said = (failure.error.cause or failure.error).message.strip().partition("\n")[0]
            messages.append(f"The step {event.step_key} failed: {said}. Set FINOPS_DEBUG=1 for its log.")
    if not messages or str(RunInterruptedError()) in messages:
        return RunInterruptedError()
    return kind("\n".join(dict.fromkeys(messages)))
