-- One row is a span within an hour in which a queue showed work that it had not admitted: its cards, or only a count.
-- Skipped without state_span.
with spans as (
    select
        *,
        from_ms > coalesce(lag(to_ms) over in_time, 0) or lag(reading) over in_time = 0 as is_start
    from state_span
    where not starts_with(metric, 'kube_')
    window in_time as (partition by cluster, metric, labels order by from_ms)
),

begun as (
    select
        *,
        max(if(is_start, from_ms, null)) over (partition by cluster, metric, labels order by from_ms) as since_ms,
        if(ends_with(metric, '_resource_pending'), queue_resource(labels), null) as resource
    from spans
)

select
    cluster,
    queue_scheduler(metric) as scheduler,
    queue_name(labels) as queue,
    resource,
    day_hour.hour_ms,
    since_ms,
    greatest(begun.from_ms, day_hour.hour_ms) as from_ms,
    least(begun.to_ms, day_hour.hour_ms + 3600000) as to_ms,
    if(resource is null, null, reading * card_fraction(resource, null)) as cards,
    if(resource is null, reading, null) as jobs
from begun
inner join day_hour on begun.from_ms < day_hour.hour_ms + 3600000 and begun.to_ms > day_hour.hour_ms
where reading <= 1e6 and (resource is null or gpu_kind(resource) in ('card', 'mig'))
