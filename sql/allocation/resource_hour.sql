-- A node's capacity against what its containers claim. One row per node, resource and hour.
with claimed as (
    select
        cluster,
        node,
        resource,
        hour_ms,
        sum(exact(hours)) as hours
    from claim
    group by all
)

select
    node_resource.cluster,
    node_resource.node,
    node_resource.resource,
    node_hour.hour_ms,
    node_resource.capacity,
    coalesce(claimed.hours, 0) as claimed_hours,
    least(claimed_hours, node_resource.capacity) as held_hours,
    -- Containers that claim more than the node has are all scaled down to fit.
    if(claimed_hours > node_resource.capacity, node_resource.capacity / claimed_hours, 1) as scale,
    coalesce(
        node_hour.gap, if(node_hour.lacks_requests and node_resource.resource = 'gpu', 'shared_gpu_unobserved', null)
    ) as gap
from node_resource
inner join node_hour using (cluster, node)
left join claimed using (cluster, node, resource, hour_ms)
