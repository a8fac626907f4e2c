-- A node's capacity against what its containers claim. One row per node, resource and hour.
with claimed as (
    select
        cluster,
        node,
        resource,
        hour_ms,
        sum(exact(hours)) as hours,
        sum(exact(hours * bridged_share)) as bridged_hours
    from claim
    group by all
)

select
    node_capacity.cluster,
    node_capacity.node,
    node_capacity.resource,
    node_hour.hour_ms,
    node_capacity.capacity,
    coalesce(claimed.hours, 0) as claimed_hours,
    least(claimed_hours, node_capacity.capacity) as held_hours,
    -- Containers that claim more than the node has are all scaled down to fit.
    if(claimed_hours > node_capacity.capacity, node_capacity.capacity / claimed_hours, 1) as scale,
    coalesce(
        node_hour.gap, if(node_hour.lacks_requests and node_capacity.resource = 'gpu', 'shared_gpu_unobserved', null)
    ) as whole_gap,
    coalesce(whole_gap, node_hour.part_gap) as gap,
    least(
        node_capacity.capacity - held_hours,
        -- What was held through a gap is known.
        greatest(
            exact(node_capacity.capacity * if(whole_gap is null, 1 - node_hour.share_seen, 1))
            - coalesce(claimed.bridged_hours, 0),
            0
        )
    ) as gap_hours,
    if(
        unsized_hour.node is null,
        0,
        least(node_capacity.capacity - held_hours - gap_hours, exact(unsized_hour.card_hours))
    ) as unsized_hours,
    gap_hours + unsized_hours as unobserved_hours
from node_capacity
inner join node_hour using (cluster, node)
left join claimed using (cluster, node, resource, hour_ms)
left join unsized_hour using (cluster, node, resource, hour_ms)
