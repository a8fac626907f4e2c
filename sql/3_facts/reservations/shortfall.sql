-- Reserved card-hours that a team did not hold. One row per reservation and hour that has some.
-- A held card counts against the reservation for its own cluster first, and then against the one for any.
-- Skipped without reservation.
with nodes as (
    select * from held_price semi join reservation using (node_class)
    where resource = 'gpu'
),

-- While some of its cards are unobserved, the team may be holding them. It gets the benefit of that doubt.
-- Rented cards are reserved only while a node is there: in each hour, for as long as the one that stayed longest.
hours as (
    select
        reservation.*,
        resource_hour.hour_ms,
        exact(reservation.cards * max(resource_hour.share_present)) as reserved_hours,
        least(
            sum(resource_hour.unobserved_hours),
            exact(reserved_hours * max(resource_hour.unobserved_hours / resource_hour.capacity_hours))
        ) as unseen_hours
    from resource_hour
    inner join nodes using (cluster, node, resource)
    inner join reservation
        on nodes.node_class = reservation.node_class and coalesce(nodes.cluster = reservation.cluster, true)
    group by reservation.team, reservation.node_class, reservation.cluster, reservation.cards, resource_hour.hour_ms
),

held as (
    select
        pod_owner.team,
        nodes.node_class,
        nodes.cluster,
        pod_gpu_hour.hour_ms,
        sum(pod_gpu_hour.hours) as hours
    from pod_gpu_hour
    inner join nodes using (cluster, node)
    inner join pod_owner on pod_gpu_hour.pod_key = pod_owner.pod_key
    group by all
),

counted as (
    select
        team,
        node_class,
        hour_ms,
        unnest([cluster, null]) as counted_in,
        unnest([held.hours, greatest(held.hours - coalesce(hours.reserved_hours, 0), 0)]) as hours
    from held
    left join hours using (team, node_class, cluster, hour_ms)
)

select
    hours.team,
    hours.node_class,
    hours.cluster,
    hours.hour_ms,
    hours.reserved_hours - hours.unseen_hours - coalesce(sum(counted.hours), 0) as short_hours
from hours
left join counted
    on
        hours.team = counted.team
        and hours.node_class = counted.node_class
        and hours.cluster is not distinct from counted.counted_in
        and hours.hour_ms = counted.hour_ms
group by hours.team, hours.node_class, hours.cluster, hours.hour_ms, hours.reserved_hours, hours.unseen_hours
having short_hours > 0
