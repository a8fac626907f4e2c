-- One row gives the card-hours that a team held of a reserved class, by cluster and hour. `line` lists the teams whose
-- reservations it can use: its departments from the top down, and then itself.
-- A reservation may be written for a team's or a department's new name that is not in use yet.
with renamed as (
    select team_line.* from team_line
    anti join pod_owner on team_line.successor = pod_owner.team and not pod_owner.holds_nothing
    anti join reservation on team_line.team = reservation.team
    where team_line.successor is not null
),

new_names as (
    select map(list(team), list(successor)) as by_name from renamed
),

holders as (
    select
        pod_owner.pod_key,
        coalesce(renamed.renamed_line, team_line.line, [pod_owner.team]) as names,
        -- The team's own name has been changed already.
        list_transform(names[:-2], lambda name: coalesce(new_names.by_name[name], name)) || names[-1:] as line
    from pod_owner
    cross join new_names
    left join team_line on pod_owner.team = team_line.team
    left join renamed on pod_owner.team = renamed.team
)

select
    holders.line,
    held_price.node_class,
    cluster,
    pod_gpu_hour.hour_ms,
    exact(sum(pod_gpu_hour.hours)) as hours
from pod_gpu_hour
inner join held_price using (cluster, node, resource)
inner join holders on pod_gpu_hour.pod_key = holders.pod_key
where held_price.node_class in (select reservation.node_class from reservation)
group by all
