"""Puts assets, checks, jobs, schedules and the sensor together for one workspace."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

import dagster as dg

from finops.common.days import today, unbroken_ranges
from finops.config.settings import Schedule
from finops.config.workspace import Workspace
from finops.pipeline.days import nightly_days
from pipelines.alerts import failure_sensor
from pipelines.assets import hand_kept, published
from pipelines.copies import postgres_tables, s3_exports
from pipelines.daily import daily_assets
from pipelines.delivery import send_job
from pipelines.executor import executor_for
from pipelines.freshness import with_freshness
from pipelines.now import now_job, now_schedule
from pipelines.resources import WorkspaceResource


def range_tags(first: date, last: date) -> dict[str, str]:
    return {"dagster/asset_partition_range_start": str(first), "dagster/asset_partition_range_end": str(last)}


def definitions_for(root: Path, workspace: Workspace | None) -> dg.Definitions:
    """Without a workspace the graph can still be browsed; a run then says what is missing."""
    resource, settings = WorkspaceResource(path=str(root)), workspace.settings if workspace else None
    first = _first_partition(workspace) if workspace else today().replace(month=1, day=1)
    partitions = dg.DailyPartitionsDefinition(start_date=str(first), timezone="UTC")
    daily = daily_assets(partitions, has_workers=bool(settings and settings.celery))
    assets = [*daily, published, *([s3_exports] if settings and settings.s3 else [])]
    assets += [postgres_tables] if settings and settings.postgres else []
    cron = (settings.schedule if settings else Schedule()).cron
    nightly = dg.define_asset_job("nightly", description="Ingests, prices and publishes some days.")

    @dg.schedule(
        name="nightly_schedule",
        job=nightly,
        cron_schedule=cron,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def schedule(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest | dg.SkipReason]:
        """Runs the look-back, for late logs, and every day missing since `start`."""
        days = nightly_days(Workspace.open(resource.root), context.scheduled_execution_time.date())
        for start, end in unbroken_ranges(day for day in days if day >= first):
            yield dg.RunRequest(run_key=f"{start}/{end}", tags=range_tags(start, end))
        if not days:
            yield dg.SkipReason("No day since `start` is over yet.")

    schedules = [schedule, now_schedule]
    if settings and (settings.delivery.smtp or settings.delivery.webhook):
        schedules.append(
            dg.ScheduleDefinition(
                job=send_job,
                cron_schedule=settings.delivery.cron,
                execution_timezone="UTC",
                default_status=dg.DefaultScheduleStatus.RUNNING,
            )
        )
    return dg.Definitions(
        assets=[*hand_kept, *with_freshness(assets, cron)],
        jobs=[nightly, send_job, now_job],
        schedules=schedules,
        sensors=[failure_sensor(resource.root, settings)],
        resources={"workspace": resource},
        executor=executor_for(settings.celery) if settings and settings.celery else None,
    )


def _first_partition(workspace: Workspace) -> date:
    book = workspace.price_book
    starts = [one.in_service for one in book.placements]
    starts += [rule.since for rule in book.hardware.rented if rule.since > date.min]
    # Rented nodes need no date, and partitions that began today would never have a finished day.
    default = date(today().year - 1, 1, 1) if book.hardware.rented else today()
    return workspace.settings.start or min(starts, default=default)
