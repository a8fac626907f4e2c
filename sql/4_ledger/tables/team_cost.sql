-- One row sums the ledger for a team and a day.
with sums as (
    select
        day,
        team,
        sum(columns(* exclude (day, cluster, namespace, team)))  -- noqa: AL03
    from namespace_cost
    group by day, team
)

select
    sums.*,
    coalesce(team_centre.cost_centre, sums.team) as cost_centre
from sums
left join borrowed_entry using (day, team)
left join team_centre on sums.day = team_centre.day and coalesce(borrowed_entry.lender, sums.team) = team_centre.team
