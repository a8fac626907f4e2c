-- One row says what a replica held in an hour. A replica is a pod or a job in which an engine was seen that day, or
-- another pod of the same Deployment.
with seen as (
    select distinct
        cluster,
        namespace,
        pod,
        workload
    from container
    semi join engine_holder using (cluster, namespace, pod)
),

alike as (
    select
        container.container_id,
        container.cluster,
        container.namespace,
        container.pod,
        container.workload,
        container.pod_key,
        container.node,
        container.container,
        container.hour_ms,
        container.running_hours
    from container
    semi join seen using (cluster, namespace, workload)
    where container.is_pod
),

containers as (
    select
        replica_name(alike) as replica,
        alike.hour_ms,
        alike.node,
        alike.container,
        min(alike.pod_key) as pod_key,
        exact_sum(alike.running_hours) as running_hours,
        exact_sum(gpu_container.card_hours) as gpu_hours,
        exact_sum(gpu_use.used_hours) as used_hours
    from alike
    left join seen using (cluster, namespace, pod)
    left join gpu_container using (container_id)
    left join gpu_use using (container_id)
    where seen.pod is not null or is_of_deployment(alike.pod, alike.workload)
    group by all
)

select
    replica,
    hour_ms,
    min(pod_key) as pod_key,
    min(node) as node,
    least(max(running_hours), 1) as running_hours,
    exact_sum(gpu_hours) as gpu_hours,
    exact_sum(used_hours) as used_hours
from containers
group by replica, hour_ms
