-- One row says that a viewer sees a team on all days of a month that count, and so sees its monthly rows.
with stretches as (
    select
        month,
        first_day,
        count(*) over (partition by month) as needed
    from access_stretch
    where counts
)

select
    team_access.viewer,
    team_access.team,
    stretches.month
from team_access
inner join stretches using (first_day)
group by team_access.viewer, team_access.team, stretches.month, stretches.needed
having count(*) = stretches.needed
