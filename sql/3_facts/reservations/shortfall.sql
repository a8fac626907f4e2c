-- One row gives the card-hours of a reservation that were not held in an hour, if there are any.
-- A held card counts against one reservation: its team's, else that of the nearest department above with room left.
-- At each level, the reservation for the card's own cluster comes before the one for any cluster.
with recursive offers as (
    select
        *,
        -- A card that a reservation for its cluster can still use is the last to be used by one for any.
        exists(
            select 1 from reservation
            where
                list_contains(held.line, reservation.team)
                and reservation.node_class = held.node_class
                and reservation.cluster = held.cluster
        ) as is_wanted
    from reservable_hour as held
),

-- Each level of the tree takes two steps, from the lowest up: an odd one for the cluster, and an even one for any.
steps as (
    select
        line,
        node_class,
        cluster,
        hour_ms,
        is_wanted,
        2 * max(len(line)) over () + 1 as step,
        cast(null as varchar) as team,
        cast(null as varchar) as counted_in,
        exact(0) as used_hours,
        hours as spare_hours
    from offers
    union all
    select
        steps.line,
        steps.node_class,
        steps.cluster,
        steps.hour_ms,
        steps.is_wanted,
        steps.step - 1 as step,
        reserved_hour.team,
        reserved_hour.cluster as counted_in,
        exact(least(steps.spare_hours, greatest(
            coalesce(reserved_hour.reserved_hours, 0) + steps.spare_hours - sum(steps.spare_hours) over (
                partition by reserved_hour.team, reserved_hour.cluster, steps.node_class, steps.hour_ms
                order by steps.is_wanted, steps.cluster, steps.line
                rows unbounded preceding
            ),
            0
        ))) as taken_hours,
        exact(steps.spare_hours - taken_hours) as spare_hours
    from steps
    left join reserved_hour
        on
            steps.line[steps.step // 2] = reserved_hour.team
            and steps.node_class = reserved_hour.node_class
            and steps.hour_ms = reserved_hour.hour_ms
            and if(steps.step % 2 = 1, steps.cluster, null) is not distinct from reserved_hour.cluster
    where steps.step > 1 and steps.spare_hours > 0
)

select
    hours.team,
    hours.node_class,
    hours.cluster,
    hours.hour_ms,
    hours.reserved_hours - hours.unseen_hours - coalesce(sum(steps.used_hours), 0) as short_hours
from reserved_hour as hours
left join steps
    on
        hours.team = steps.team
        and hours.node_class = steps.node_class
        and hours.cluster is not distinct from steps.counted_in
        and hours.hour_ms = steps.hour_ms
group by hours.team, hours.node_class, hours.cluster, hours.hour_ms, hours.reserved_hours, hours.unseen_hours
having short_hours > 0
