-- Signs of life on a workload's GPUs: a loaded model that waits holds memory, an abandoned pod holds none.
-- One row per day, node, workload and team. The means are over the samples taken while its containers ran.
with sampled as (
    select
        gpu_container.node,
        gpu_container.pod_key,
        gpu_reading.kind,
        count(*) as samples,
        sum(cast(if(gpu_reading.kind = 'memory_gib', reading, least(reading, 1)) * 1e6 as bigint)) as total_ppm,
        max(gpu_reading.reading) as peak
    from gpu_reading
    inner join container_series using (series_id, hour_ms)
    inner join gpu_container on container_series.container_id = gpu_container.container_id
    where
        gpu_reading.kind in ('memory_gib', 'tensor', 'dram') and gpu_reading.is_possible
        and gpu_reading.at_ms >= container_series.started_ms and gpu_reading.at_ms < container_series.ended_ms
    group by all
),

by_kind as (
    select
        pod_owner.cluster,
        sampled.node,
        pod_owner.namespace,
        pod_owner.workload,
        pod_owner.team,
        sampled.kind,
        sum(sampled.total_ppm) / sum(sampled.samples) / 1e6 as mean,
        max(sampled.peak) as peak
    from sampled
    inner join pod_owner on sampled.pod_key = pod_owner.pod_key
    group by all
),

gauges as (
    select
        cluster,
        node,
        namespace,
        workload,
        team,
        max(mean) filter (where kind = 'memory_gib') as mean_memory_gib,
        max(peak) filter (where kind = 'memory_gib') as peak_memory_gib,
        max(mean) filter (where kind = 'tensor') as tensor_activity,
        max(mean) filter (where kind = 'dram') as dram_activity
    from by_kind
    group by all
),

held as (
    select
        day,
        cluster,
        node,
        namespace,
        workload,
        team,
        min(model) as model,
        sum(hours) as gpu_hours,
        sum(used_hours) / nullif(sum(used_hours + unused_hours), 0) as engine_activity
    from holding
    where resource = 'gpu'
    group by all
)

select
    held.*,
    gauges.mean_memory_gib,
    gauges.peak_memory_gib,
    gauges.tensor_activity,
    gauges.dram_activity
from held
left join gauges using (cluster, node, namespace, workload, team)
