-- One row is a span of the day in which work waited for cards. Work that started that day waited for what it got.
-- node_class is the class that it got, or else the largest that would do. Skipped without source_wait.
with hours as (
    select
        container_run.run_key,
        gpu_container.hour_ms,
        min(gpu_container.pod_key) as pod_key,
        exact_sum(gpu_container.card_hours)
        / nullif(ms_to_hours(max(gpu_container.ended_ms) - min(gpu_container.started_ms)), 0) as cards,
        min(card_hour.kind) as kind,
        min(card_hour.node_class) as node_class
    from gpu_container
    inner join container_run using (container_id)
    semi join source_wait on container_run.run_key = source_wait.run_key
    inner join card_hour
        on
            gpu_container.cluster = card_hour.cluster and gpu_container.node = card_hour.reported_node
            and gpu_container.hour_ms = card_hour.hour_ms
    group by container_run.run_key, gpu_container.hour_ms
),

started as (
    select
        run_key,
        round(max(hours.cards), 4) as cards,
        arg_min(hours.pod_key, hours.hour_ms) as pod_key,
        min(hours.kind) as kind,
        min(hours.node_class) as node_class
    from hours
    group by run_key
),

classes as (
    select
        cluster,
        kind,
        node_class,
        sum(capacity_hours) as capacity_hours
    from card_hour
    group by all
),

asked as (
    select distinct
        cluster,
        kinds
    from source_wait
),

choices as (
    select
        asked.cluster,
        asked.kinds,
        list(distinct classes.kind order by classes.kind) as fitting,
        arg_max(classes.node_class, (classes.capacity_hours, classes.node_class)) as node_class
    from asked
    inner join classes on asked.cluster = classes.cluster and coalesce(list_contains(asked.kinds, classes.kind), true)
    group by asked.cluster, asked.kinds
)

select
    source_wait.cluster,
    coalesce(started.pod_key, source_wait.pod_key) as pod_key,
    source_wait.name,
    source_wait.since_ms,
    greatest(source_wait.from_ms, epoch_ms(usage_day.day)) as from_ms,
    least(source_wait.to_ms, day_end_ms(usage_day)) as to_ms,
    source_wait.jobs,
    coalesce(started.cards, source_wait.cards) as cards,
    if(started.kind is null, coalesce(choices.fitting, []), [started.kind]) as kinds,
    coalesce(started.node_class, choices.node_class) as node_class,
    source_wait.status
from source_wait
cross join usage_day
left join started on source_wait.run_key = started.run_key
left join choices on source_wait.cluster = choices.cluster and source_wait.kinds is not distinct from choices.kinds
where
    overlap_ms(source_wait.from_ms, source_wait.to_ms, epoch_ms(usage_day.day), day_end_ms(usage_day)) > 0
    and coalesce(started.cards, source_wait.cards) > 0 and coalesce(started.pod_key, source_wait.pod_key) is not null
