-- One row gives the GPU quota, use and borrowing of a queue, in card-hours. Borrowing is found for each instant, flavor
-- and resource, as a mean would hide bursts. A queue without a limit has no quota, and borrows nothing.
-- Skipped without quota_series.
with gauges as (
    select
        series_id,
        cluster,
        kind,
        scale,
        queue_scheduler(metric) as scheduler,
        queue_name(labels) as queue,
        label_value(labels, 'cohort') as cohort,
        coalesce(label_value(labels, 'flavor'), '') as flavor,
        queue_resource(labels) as resource
    from quota_series
    where gpu_kind(resource) in ('card', 'mig') and label_value(labels, 'replica_role') is distinct from 'follower'
),

samples as (
    select
        gauges.*,
        reading_life.life_ms,
        unnest(series_hour.times_ms) as at_ms,
        unnest(series_hour.readings) * gauges.scale as reading
    from series_hour
    inner join gauges on series_hour.series_id = gauges.series_id
    inner join reading_life on series_hour.series_id = reading_life.series_id
),

instants as (
    select
        cluster,
        scheduler,
        queue,
        flavor,
        resource,
        at_ms,
        min(cohort) as cohort,
        max(life_ms) as life_ms,
        max(reading) filter (where kind = 'nominal_quota') as nominal,
        max(reading) filter (where kind = 'quota_used') as used
    from samples
    -- KAI writes no limit as -1.
    where reading between 0 and 1e6 or (kind = 'nominal_quota' and reading = -1)
    group by cluster, scheduler, queue, flavor, resource, at_ms
),

spans as (
    select
        usage_day.day,
        instants.cluster,
        instants.scheduler,
        instants.queue,
        instants.cohort,
        nullif(last_value(instants.nominal ignore nulls) over quota, -1) as nominal,
        last_value(instants.nominal ignore nulls) over quota = -1 as is_unlimited,
        last_value(instants.used ignore nulls) over quota as used,
        card_fraction(instants.resource, card_slices(instants.flavor)) * ms_to_hours(overlap_ms(
            instants.at_ms,
            least(lead(instants.at_ms) over quota, instants.at_ms + instants.life_ms),
            epoch_ms(usage_day.day),
            day_end_ms(usage_day)
        )) as hours
    from instants
    cross join usage_day
    window quota as (
        partition by instants.cluster, instants.scheduler, instants.queue, instants.flavor, instants.resource
        order by instants.at_ms
    )
)

select
    day,
    cluster,
    scheduler,
    queue,
    min(cohort) as cohort,
    as_quantity(exact_sum(nominal * hours)) as nominal_gpu_hours,
    as_quantity(exact_sum(used * hours)) as used_gpu_hours,
    as_quantity(exact_sum(if(used < nominal or is_unlimited, 0, used - nominal) * hours)) as borrowed_gpu_hours
from spans
where hours > 0
group by day, cluster, scheduler, queue
