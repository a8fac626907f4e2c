-- What a GPU pod held while none of its containers ran, which OpenCost leaves out: it pulled images, ran init
-- containers or waited to restart. One row per pod, hour and resource. Skipped without gpu_request.
-- A request names the node from binding on. It outlasts a finished pod, so OpenCost says when the pod ended.
with requests as (
    select
        series.cluster,
        lower(exported_label(series.labels, 'node')) as node,
        exported_label(series.labels, 'namespace') as namespace,
        exported_label(series.labels, 'pod') as pod,
        min(list_min(series_hour.times_ms)) as from_ms,
        max(list_max(series_hour.times_ms)) as to_ms
    from series
    inner join series_hour using (series_id)
    where series.kind = 'request'
    group by series.cluster, series.labels
),

runs as (
    select
        container.cluster,
        container.node,
        container.namespace,
        container.pod,
        container.hour_ms,
        min(container.pod_key) as pod_key,
        min(container.started_ms) as started_ms,
        max(container.ended_ms) as ended_ms,
        exact_sum(container.cpu_hours / container.running_hours) as cores,
        exact_sum(container.ram_hours / container.running_hours) as ram_gib,
        exact_sum(gpu_container.card_hours / container.running_hours) as cards
    from container
    left join gpu_container using (container_id)
    where container.source = 'opencost' and container.running_hours > 0
    group by all
    having cards > 0
),

-- A pod that returns under its name has another series, which does not reach back to the earlier run.
waits as (
    select
        runs.*,
        greatest(
            min(requests.from_ms),
            lag(runs.ended_ms) over (partition by cluster, namespace, pod order by runs.started_ms, node)
        ) as since_ms
    from runs
    inner join requests using (cluster, node, namespace, pod)
    where requests.to_ms >= runs.started_ms
    group by
        cluster, node, namespace, pod, runs.hour_ms, runs.pod_key, runs.started_ms, runs.ended_ms, runs.cores,
        runs.ram_gib, runs.cards
),

hours as (
    select
        waits.* exclude (hour_ms),
        node_hour.hour_ms,
        ms_to_hours(overlap_ms(since_ms, started_ms, node_hour.hour_ms, node_hour.hour_ms + 3600000)) as waited
    from waits
    inner join node_hour using (cluster, node)
    -- Two minutes lie within the steps of the two sources, and a gap of OpenCost is no wait.
    where started_ms - since_ms > 120000 and waited > 0 and coalesce(node_hour.gap, node_hour.part_gap) is null
)

select
    cluster,
    node,
    pod_key,
    hour_ms,
    unnest(['gpu', 'cpu', 'ram']) as resource,
    unnest([cards, cores, ram_gib]) * waited as hours
from hours
