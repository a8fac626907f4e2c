-- One row gives a team's base over the month, by cluster and resource. Spreads are proportional to it. The row has no
-- day, but a team that is renamed or merged within the month has a row for each day, under the name of that day.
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
