"""Puts assets, checks, jobs, schedules and the sensor together for one workspace."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

import dagster as dg
from dagster._core.definitions.unresolved_asset_job_definition import UnresolvedAssetJobDefinition

from finops.common.days import today, unbroken_ranges
from finops.config.settings import Schedule
from finops.config.workspace import Workspace
from finops.pipeline.days import nightly_days
from pipelines.alerts import failure_sensor
from pipelines.assets import hand_kept, published_assets
from pipelines.copies import copy_assets
from pipelines.custom import custom_specs
from pipelines.daily import daily_assets
from pipelines.delivery import send_job
from pipelines.executor import executor_for
from pipelines.freshness import with_freshness
from pipelines.names import Names
from pipelines.now import NOW_CRON, now_job
from pipelines.resources import resource_for


def range_tags(first: date, last: date) -> dict[str, str]:
    return {"dagster/asset_partition_range_start": str(first), "dagster/asset_partition_range_end": str(last)}


def definitions_for(root: Path, workspace: Workspace | None, prefix: str = "") -> dg.Definitions:
    """Without a workspace the graph can still be browsed; a run then says what is missing."""
    names, settings = Names(prefix), workspace.settings if workspace else None
    first = _first_partition(workspace) if workspace else today().replace(month=1, day=1)
    partitions = dg.DailyPartitionsDefinition(start_date=str(first), timezone="UTC")
    assets = daily_assets(names, partitions, has_workers=bool(settings and settings.celery))
    assets += [published_assets(names, custom_specs(root, names)), *(copy_assets(names, settings) if settings else [])]
    keys = {key for asset in assets for key in asset.keys}
    checks = {key for asset in assets for key in asset.check_keys}

    executor = executor_for(settings.celery) if settings and settings.celery else None
    nightly = dg.define_asset_job(
        names.of("nightly"),
        # Others may put assets under our prefix, and checks on our assets.
        selection=dg.AssetSelection.assets(*sorted(keys)).without_checks() | dg.AssetSelection.checks(*sorted(checks)),
        description="Ingests, prices and publishes some days.",
        executor_def=executor,
    )
    send, now = send_job(names, executor), now_job(names, executor)

    def is_ours(run: dg.DagsterRun) -> bool:
        """Assets that are materialised by hand, or by a backfill, run in a job that Dagster makes for all assets."""
        if run.job_name.startswith("__") and (run.asset_selection or run.asset_check_selection):
            return {*(run.asset_selection or ())} <= keys and {*(run.asset_check_selection or ())} <= checks
        return not prefix or run.job_name in (nightly.name, send.name, now.name)

    cron = (settings.schedule if settings else Schedule()).cron
    schedules = [_nightly_schedule(nightly, cron, root, first), _schedule(now, NOW_CRON, is_on=False)]
    if settings and (settings.delivery.smtp or settings.delivery.webhook):
        schedules.append(_schedule(send, settings.delivery.cron, is_on=True))
    return dg.Definitions(
        assets=[*hand_kept(names), *with_freshness(assets, cron)],
        jobs=[nightly, send, now],
        schedules=schedules,
        sensors=[failure_sensor(names.of("failed_run_alert"), root, settings, is_ours)],
        resources={names.resource: resource_for(root, names)},
        # This one would serve every job of the code location.
        executor=None if prefix else executor,
    )


def _schedule(job: dg.JobDefinition, cron: str, *, is_on: bool) -> dg.ScheduleDefinition:
    status = dg.DefaultScheduleStatus.RUNNING if is_on else dg.DefaultScheduleStatus.STOPPED
    return dg.ScheduleDefinition(job=job, cron_schedule=cron, execution_timezone="UTC", default_status=status)


def _nightly_schedule(job: UnresolvedAssetJobDefinition, cron: str, root: Path, first: date) -> dg.ScheduleDefinition:
    @dg.schedule(
        name=f"{job.name}_schedule",
        job=job,
        cron_schedule=cron,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def schedule(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest | dg.SkipReason]:
        """Runs the look-back, for late logs, and every day missing since `start`."""
        days = nightly_days(Workspace.open(root), context.scheduled_execution_time.date())
        for start, end in unbroken_ranges(day for day in days if day >= first):
            yield dg.RunRequest(run_key=f"{start}/{end}", tags=range_tags(start, end))
        if not days:
            yield dg.SkipReason("No day since `start` is over yet.")

    return schedule


def _first_partition(workspace: Workspace) -> date:
    book = workspace.price_book
    starts = [one.in_service for one in book.placements]
    starts += [rule.since for rule in book.hardware.rented if rule.since > date.min]
    # Rented nodes need no date, and partitions that began today would never have a finished day.
    default = date(today().year - 1, 1, 1) if book.hardware.rented else today()
    return workspace.settings.start or min(starts, default=default)
