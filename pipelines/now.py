"""Declares the job that looks at the last hour, for the portal's page."""

import dagster as dg

from finops.pipeline.now import look_now
from pipelines.names import Names
from pipelines.resources import workspace_of

# Ten minutes give the sources time to have the whole hour.
NOW_CRON = "10 * * * *"


def now_job(names: Names, executor: dg.ExecutorDefinition | None) -> dg.JobDefinition:
    @dg.op(name=names.of("look_at_last_hour"), required_resource_keys={names.resource})
    def look_at_last_hour(context: dg.OpExecutionContext) -> None:
        with workspace_of(context, names).opened() as opened:
            present, failure = look_now(opened)
            present.save(opened.data_dir)
            context.add_output_metadata({"hour": present.start.isoformat()})
            if failure:
                raise failure

    @dg.job(name=names.of("now"), executor_def=executor)
    def job() -> None:
        """Fetches the last finished hour for the portal's page Now. It changes no published figure."""
        look_at_last_hour()

    return job
