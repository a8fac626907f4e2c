-- team_cost over the report's days. One row per team.
select
    team,
    arg_max(team_cost.cost_centre, day) as cost_centre,
    sum(columns(team_cost.* exclude (day, team, cost_centre, currency)))  -- noqa: AL03
from team_cost
cross join report_period
where day between first_day and last_day
group by team
