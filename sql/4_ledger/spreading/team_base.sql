-- What spreads are proportional to: each team's base over the month. One row per team, cluster and resource, without a
-- day. Teams that are renamed or merged within the month have one for each day, under the names of that day.
select
    cast(null as date) as day,
    team,
    cluster,
    resource,
    sum(base) as base,
    max(least_base) as least_base
from base_part
anti join team_family using (team)
group by team, cluster, resource
union all by name
select * from family_base
