-- team_summary, with an `amount` in cents that add up to the estate's total. Every output shows a team this figure.
select
    team_summary.*,
    whole_cents(total_cost, null, unit, true, team) as amount
from team_summary
cross join money_unit
