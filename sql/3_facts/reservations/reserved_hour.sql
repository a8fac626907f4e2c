-- One row gives the card-hours of a reservation in an hour.
-- While some of its cards are unobserved, the team may be holding them. It gets the benefit of that doubt.
-- Rented cards are reserved only while a node is there: in each hour, for as long as the one that stayed longest.
with held_aside as (
    select
        cluster,
        pod_gpu_hour.node,
        pod_gpu_hour.hour_ms,
        sum(pod_gpu_hour.hours) as hours
    from pod_gpu_hour
    inner join pod_owner using (cluster, pod_key)
    where pod_owner.team = '__unobserved__'
    group by all
)

select
    reservation.*,
    resource_hour.hour_ms,
    exact(reservation.cards * max(resource_hour.share_present)) as reserved_hours,
    least(
        sum(resource_hour.unobserved_hours),
        exact(reserved_hours * max(resource_hour.unobserved_hours / resource_hour.capacity_hours))
    ) + coalesce(sum(held_aside.hours), 0) as unseen_hours
from resource_hour
left join held_aside using (cluster, node, hour_ms)
inner join held_price using (cluster, node, resource)
inner join reservation
    on held_price.node_class = reservation.node_class and coalesce(held_price.cluster = reservation.cluster, true)
where resource = 'gpu'
group by reservation.team, reservation.node_class, reservation.cluster, reservation.cards, resource_hour.hour_ms
