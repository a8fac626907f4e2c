-- Unbroken spells of low activity on a device that a pod holds, within the day. A gap or another holder ends one.
-- Short spells are kept only at midnight, where the next day may continue them. One row per spell and pod identity.
with low as (
    select
        container_series.device_id,
        container_series.container_id,
        container_series.fraction,
        greatest(activity_span.from_ms, container_series.started_ms) as since_ms,
        least(activity_span.to_ms, container_series.ended_ms) as until_ms
    from activity_span
    inner join container_series using (series_id, hour_ms)
    where activity_span.activity_ppm < (select run_day.idle_below * 1e6 from run_day) and since_ms < until_ms
),

-- Within a spell, a stretch's end less all the idle time so far does not change.
by_hour as (
    select
        *,
        until_ms - sum(until_ms - since_ms) over (partition by device_id, container_id order by since_ms) as spell
    from low
),

pieces as (
    select
        device_id,
        container_id,
        fraction,
        min(since_ms) as since_ms,
        max(until_ms) as until_ms
    from by_hour
    group by device_id, container_id, fraction, spell
),

by_pod as (
    select
        pieces.*,
        gpu_container.cluster,
        gpu_container.node,
        gpu_container.namespace,
        gpu_container.pod,
        gpu_container.pod_key,
        cast(pieces.until_ms - sum(pieces.until_ms - pieces.since_ms) over (
            partition by pieces.device_id, gpu_container.namespace, gpu_container.pod order by pieces.since_ms
        ) as bigint) as spell
    from pieces
    inner join gpu_container on pieces.container_id = gpu_container.container_id
),

devices as (
    select
        device_id,
        min(concat_ws('/', card, mig_id)) as device
    from gpu_series
    group by device_id
),

spells as (
    select
        by_pod.* exclude (device_id, container_id, since_ms, until_ms),
        devices.device,
        min(by_pod.since_ms) as since_ms,
        max(by_pod.until_ms) as until_ms
    from by_pod
    inner join devices on by_pod.device_id = devices.device_id
    group by all
)

select spells.* from spells
cross join run_day
window whole as (partition by spells.cluster, spells.device, spells.namespace, spells.pod, spells.spell)
qualify
    max(spells.until_ms) over whole - min(spells.since_ms) over whole >= run_day.idle_minutes * 60000
    or min(spells.since_ms) over whole <= epoch_ms(run_day.day) + 120000
    or max(spells.until_ms) over whole = epoch_ms(run_day.day + 1)
