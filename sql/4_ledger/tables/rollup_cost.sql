-- One row sums team_cost for a team and all the teams that were below it on a day.
with sums as (
    select
        day,
        team_tree.ancestor as team,
        sum(columns(team_cost.* exclude (day, team, cost_centre)))  -- noqa: AL03
    from team_cost
    inner join team_tree using (day, team)
    group by day, team_tree.ancestor
)

select
    sums.*,
    coalesce(team_centre.cost_centre, sums.team) as cost_centre
from sums
left join borrowed_entry using (day, team)
left join team_centre on sums.day = team_centre.day and coalesce(borrowed_entry.lender, sums.team) = team_centre.team
