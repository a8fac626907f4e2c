-- The requests of stalled pods, with the columns of `container`. One row per container and hour.
-- Skipped without stalled_pod.
with requests as (
    select
        stalled_pod.*,
        gpu_request.container,
        gpu_request.resource,
        gpu_request.devices as amount
    from stalled_pod
    inner join gpu_request using (cluster, node, namespace, pod, hour_ms)
    union all
    select
        stalled_pod.*,
        label_value(pod_series.labels, 'container') as container,
        label_value(pod_series.labels, 'resource') as resource,
        max(pod_series.reading) as amount
    from stalled_pod
    inner join pod_series using (cluster, namespace, pod, uid, hour_ms)
    where pod_series.metric = 'kube_pod_container_resource_requests'
    group by all
)

select
    cluster,
    'prometheus' as source,
    node,
    namespace,
    pod,
    container,
    true as is_pod,
    workload,
    pod_key,
    hour_ms,
    started_ms,
    started_ms + held_ms as ended_ms,
    ms_to_hours(held_ms) as running_hours,
    coalesce(max(amount) filter (where resource = 'cpu'), 0) * running_hours as cpu_hours,
    coalesce(gib(max(amount) filter (where resource = 'memory')), 0) * running_hours as ram_hours,
    cast(0 as double) as gpu_hours,
    false as is_gpu_shared,
    false as is_unscraped,
    map_from_entries(list((resource, amount) order by resource) filter (where resource not in ('cpu', 'memory')))
        as devices
from requests
group by cluster, node, namespace, pod, uid, container, workload, pod_key, hour_ms, started_ms, held_ms
