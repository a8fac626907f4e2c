-- Unbroken spells of low activity on a device that a pod holds, within the day. A gap or another holder ends one.
-- Short spells are kept only at midnight, where the next day may continue them. One row per spell.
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
        gpu_container.node,
        gpu_container.pod,
        pod_owner.cluster,
        pod_owner.namespace,
        pod_owner.workload,
        pod_owner.team,
        pod_owner.model,
        pieces.until_ms - sum(pieces.until_ms - pieces.since_ms)
            over (partition by pieces.device_id, pod_owner.namespace, gpu_container.pod order by pieces.since_ms)
            as spell
    from pieces
    inner join gpu_container on pieces.container_id = gpu_container.container_id
    inner join pod_owner on gpu_container.pod_key = pod_owner.pod_key
),

spells as (
    select
        cluster,
        node,
        namespace,
        workload,
        pod,
        team,
        model,
        device_id,
        fraction,
        spell,
        min(since_ms) as since_ms,
        max(until_ms) as until_ms
    from by_pod
    group by all
),

devices as (
    select
        device_id,
        min(concat_ws('/', card, mig_id)) as device
    from gpu_series
    group by device_id
)

select
    run_day.day,
    spells.cluster,
    spells.node,
    spells.namespace,
    spells.workload,
    spells.pod,
    spells.team,
    spells.model,
    devices.device,
    spells.since_ms,
    spells.until_ms,
    as_quantity(ms_to_hours(spells.until_ms - spells.since_ms) * spells.fraction) as gpu_hours,
    priced(gpu_hours, node_price.unit_price) as cost
from spells
cross join run_day
inner join devices on spells.device_id = devices.device_id
inner join node_price on spells.cluster = node_price.cluster and spells.node = node_price.node
where node_price.resource = 'gpu' and (
    spells.until_ms - spells.since_ms >= run_day.idle_minutes * 60000
    or spells.since_ms <= epoch_ms(run_day.day) + 120000
    or spells.until_ms = epoch_ms(run_day.day + 1)
)
