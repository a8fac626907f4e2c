-- GPU time in physical card-hours. One row per container and hour that held any.
with uncounted as (
    select
        container.container_id,
        exact_sum(
            gpu_request.devices * card_fraction(gpu_request.resource, node_sharing.slices) / if(
                gpu_request.resource = 'nvidia_com_gpu_shared',
                node_sharing.card_replicas,
                greatest(coalesce(node_sharing.class_replicas, try_cast(
                    node_label(
                        node_sharing.labels, replace(gpu_request.resource, '_shared', '') || '_replicas'
                    ) as integer
                )), 1)
            )
        ) as cards,
        bool_or(gpu_request.resource like 'nvidia_com_mig_%') as is_mig
    from container
    inner join gpu_request using (cluster, node, namespace, pod, container, hour_ms)
    inner join node_sharing using (cluster, node, hour_ms)
    where gpu_request.resource = 'nvidia_com_gpu_shared' or gpu_request.resource like 'nvidia_com_mig_%'
    group by container.container_id
)

select
    container.container_id,
    container.cluster,
    container.node,
    container.namespace,
    container.pod,
    container.container,
    container.pod_key,
    container.hour_ms,
    container.started_ms,
    container.ended_ms,
    container.gpu_hours * coalesce(node_sharing.cards_per_gpu, 1)
    + coalesce(uncounted.cards, 0) * container.running_hours as card_hours,
    coalesce(uncounted.is_mig or node_sharing.is_mig, false) as is_mig,
    coalesce(node_sharing.is_time_sliced, false) as is_time_sliced
from container
left join node_sharing using (cluster, node, hour_ms)
left join uncounted on container.container_id = uncounted.container_id
where container.node is not null and card_hours > 0
