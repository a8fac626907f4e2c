-- The card-hours that are reserved. One row per reservation and hour. Skipped without reservation.
-- While some of its cards are unobserved, the team may be holding them. It gets the benefit of that doubt.
-- Rented cards are reserved only while a node is there: in each hour, for as long as the one that stayed longest.
select
    reservation.*,
    resource_hour.hour_ms,
    exact(reservation.cards * max(resource_hour.share_present)) as reserved_hours,
    least(
        sum(resource_hour.unobserved_hours),
        exact(reserved_hours * max(resource_hour.unobserved_hours / resource_hour.capacity_hours))
    ) as unseen_hours
from resource_hour
inner join held_price using (cluster, node, resource)
inner join reservation
    on held_price.node_class = reservation.node_class and coalesce(held_price.cluster = reservation.cluster, true)
where resource = 'gpu'
group by reservation.team, reservation.node_class, reservation.cluster, reservation.cards, resource_hour.hour_ms
