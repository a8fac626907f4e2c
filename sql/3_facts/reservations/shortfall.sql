-- Reserved card-hours that a team did not hold. One row per reservation and hour that has some.
-- A held card counts against the reservation for its own cluster first, and then against the one for any.
with nodes as (
    select * from held_price semi join reservation using (node_class)
    where resource = 'gpu'
),

hours as (
    select distinct hour_ms from resource_hour semi join nodes using (cluster, node, resource)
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
        held.hour_ms,
        unnest([cluster, null]) as counted_in,
        unnest([held.hours, greatest(held.hours - coalesce(reservation.cards, 0), 0)]) as hours
    from held
    left join reservation using (team, node_class, cluster)
)

select
    reservation.team,
    reservation.node_class,
    reservation.cluster,
    hours.hour_ms,
    reservation.cards - coalesce(sum(counted.hours), 0) as short_hours
from reservation
cross join hours
left join counted
    on
        reservation.team = counted.team
        and reservation.node_class = counted.node_class
        and reservation.cluster is not distinct from counted.counted_in
        and hours.hour_ms = counted.hour_ms
group by reservation.team, reservation.node_class, reservation.cluster, reservation.cards, hours.hour_ms
having short_hours > 0
