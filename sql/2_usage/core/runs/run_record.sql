-- One row is a run that held something this day, or that is known to have ended about then. A pod that is gone, and of
-- which nothing more is known, has the outcome `unknown`.
with hours as (
    select
        container_run.run_key,
        container.hour_ms,
        any_value(container.cluster) as cluster,
        any_value(container.namespace) as namespace,
        any_value(container.pod) as pod,
        min(container.started_ms) as first_ms,
        max(container.ended_ms) as last_ms
    from container
    inner join container_run using (container_id)
    where container.running_hours > 0
    group by container_run.run_key, container.hour_ms
),

held as (
    select
        run_key,
        any_value(hours.cluster) as cluster,
        any_value(hours.namespace) as namespace,
        any_value(hours.pod) as pod,
        min(hours.first_ms) as first_ms,
        max(hours.last_ms) as last_ms,
        sum(hours.last_ms - hours.first_ms) as held_ms,
        -- A source may measure in steps of a minute.
        bool_or(hours.last_ms >= day_end_ms(usage_day) - 60000) as is_open
    from hours
    cross join usage_day
    group by run_key
)

select
    run_key,
    coalesce(source_run.cluster, held.cluster) as cluster,
    coalesce(source_run.namespace, held.namespace) as namespace,
    coalesce(source_run.run, held.pod) as run,
    source_run.pod_key,
    coalesce(source_run.started_ms, held.first_ms) as started_ms,
    coalesce(source_run.ended_ms, if(source_run.outcome = 'running' or is_open, null, held.last_ms)) as ended_ms,
    coalesce(source_run.outcome, if(is_open, 'running', 'unknown')) as outcome,
    source_run.waited_seconds,
    ms_to_hours(coalesce(cast(held.held_ms as bigint), 0)) as running_hours
from held
full join source_run using (run_key)
cross join usage_day
where
    held.run_key is not null or source_run.pod_key is not null
    or (source_run.started_ms < epoch_ms(usage_day.day) and source_run.ended_ms >= epoch_ms(usage_day.day) - 3600000)
