-- What each team is debited for the report's days. One row per team, cost centre and account.
-- All that __recovery__ bears is variance, its corrections and true-ups too. A pseudo-team's cost centre is not dated.
select
    team,
    if(team = '__unowned__' or is_pseudo_team(team), null, team_cost.cost_centre) as cost_centre,
    if(team = '__recovery__', 'variance', charge_kind.account) as account,
    sum(ledger.cost) as cost
from ledger
inner join charge_kind using (kind)
inner join team_cost using (day, team)
cross join report_period
where day between report_period.first_day and report_period.last_day
group by all
