-- The card-hours that teams held of the classes that are reserved, with the teams whose reservations they can use:
-- the departments from the top down, and then the team. One row per team, class, cluster and hour.
-- Skipped without reservation.
with holders as (
    select
        pod_owner.pod_key,
        -- A reservation may be written for a new name that is not in use yet.
        if(
            team_line.successor is not null
            and team_line.successor not in (select others.team from pod_owner as others)
            and pod_owner.team not in (select reservation.team from reservation),
            team_line.renamed_line,
            team_line.line
        ) as line,
        pod_owner.team
    from pod_owner
    left join team_line on pod_owner.team = team_line.team
)

select
    coalesce(holders.line, [holders.team]) as line,
    held_price.node_class,
    cluster,
    pod_gpu_hour.hour_ms,
    exact(sum(pod_gpu_hour.hours)) as hours
from pod_gpu_hour
inner join held_price using (cluster, node, resource)
inner join holders on pod_gpu_hour.pod_key = holders.pod_key
where held_price.node_class in (select reservation.node_class from reservation)
group by all
