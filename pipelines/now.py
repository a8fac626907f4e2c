"""Declares the job that looks at the last hour, for the portal's page, and its schedule."""

import dagster as dg

from finops.pipeline.now import look_now
from pipelines.resources import WorkspaceResource


@dg.op
def look_at_last_hour(context: dg.OpExecutionContext, workspace: WorkspaceResource) -> None:
    with workspace.opened() as opened:
        present, failure = look_now(opened)
        present.save(opened.data_dir)
        context.add_output_metadata({"hour": present.start.isoformat()})
        if failure:
            raise failure


@dg.job(name="now")
def now_job() -> None:
    """Fetches the last finished hour for the portal's page Now. It changes no published figure."""
    look_at_last_hour()


# Ten minutes give the sources time to have the whole hour.
now_schedule = dg.ScheduleDefinition(job=now_job, cron_schedule="10 * * * *", execution_timezone="UTC")
