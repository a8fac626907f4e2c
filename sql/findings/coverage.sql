-- How much of the day each source saw. One row per day and source.
with sample_hours as (
    select distinct
        gpu_series.cluster,
        gpu_series_hour.hour_ms
    from gpu_series_hour
    inner join gpu_series on gpu_series_hour.series_id = gpu_series.series_id
    semi join day_hour on gpu_series_hour.hour_ms = day_hour.hour_ms
    where gpu_series.kind in ('engine', 'utilisation')
),

sources as (
    select
        'opencost' as kind,
        cluster as name,
        (
            select count(*) from good_hour
            where good_hour.cluster = cluster_source.cluster
        ) as hours_seen,
        (
            select count(*) from container
            where container.cluster = cluster_source.cluster
        ) as records
    from cluster_source
    where is_read
    union all
    select
        'prometheus' as kind,
        cluster as name,
        (
            select count(*) from sample_hours
            where sample_hours.cluster = cluster_source.cluster
        ) as hours_seen,
        (
            select coalesce(sum(len(series_hour.times_ms)), 0)
            from series_hour
            inner join series on series_hour.series_id = series.series_id
            semi join day_hour on series_hour.hour_ms = day_hour.hour_ms
            where series.cluster = cluster_source.cluster
        ) as records
    from cluster_source
    where is_read and has_prometheus
    union all
    -- A log has no heartbeat: an hour without requests may just be quiet.
    select
        'gateway' as kind,
        gateway as name,
        hours_seen,
        (
            select coalesce(sum(request_group.requests), 0) from request_group
            where request_group.gateway = gateway_source.gateway
        ) as records
    from gateway_source
)

select
    run_day.day,
    sources.kind || '/' || sources.name as source,
    sources.kind,
    sources.name,
    case sources.hours_seen when 24 then 'complete' when 0 then 'missing' else 'partial' end as status,
    sources.hours_seen,
    sources.hours_seen / 24 as share_seen,
    cast(sources.records as bigint) as records
from sources
cross join run_day
