-- namespace_summary, with an `amount` in cents that add up to each team's total.
select
    namespace_summary.*,
    whole_cents(namespace_summary.total_cost, team_total.amount, unit, team, (cluster, namespace)) as amount
from namespace_summary
inner join team_total using (team)
cross join money_unit
