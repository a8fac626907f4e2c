"""Declares the job that mails statements and posts alerts."""

import dagster as dg
from pydantic import Field

from finops.delivery.send import send
from pipelines.names import Names
from pipelines.resources import workspace_of


class SendOptions(dg.Config):
    month: str | None = Field(default=None, description="As 2026-03. Default: the latest month with all its days.")
    dry_run: bool = False


def send_job(names: Names, executor: dg.ExecutorDefinition | None) -> dg.JobDefinition:
    @dg.op(name=names.of("send_messages"), required_resource_keys={names.resource})
    def send_messages(context: dg.OpExecutionContext, config: SendOptions) -> None:
        with workspace_of(context, names).opened() as opened:
            outcome = send(opened, config.month, dry_run=config.dry_run)
            context.add_output_metadata({"sent": len(outcome.sent), "sent_before": outcome.sent_before})
            outcome.raise_failures()

    @dg.job(name=names.of("send"), executor_def=executor)
    def job() -> None:
        """Mails each team its statement and posts budget, anomaly and idle alerts, each once."""
        send_messages()

    return job
