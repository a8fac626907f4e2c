-- One row gives the memory use and activity of a workload's GPUs, by day, node and team. A loaded model that waits
-- holds memory, and an abandoned pod holds none. The means are over the samples taken while its containers ran.
with by_kind as (
    select
        pod_owner.cluster,
        pod_gauge.node,
        pod_owner.namespace,
        pod_owner.workload,
        pod_owner.team,
        pod_gauge.kind,
        sum(pod_gauge.total_ppm) / sum(pod_gauge.samples) / 1e6 as mean,
        max(pod_gauge.peak) as peak
    from pod_gauge
    inner join pod_owner on pod_gauge.pod_key = pod_owner.pod_key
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
