-- Each department's cost by kind. One row per department, section of a statement and column of team_cost.
select
    'department' as scope,
    department_day.department as subject,
    charge_kind.section,
    charge_kind.cost_column,
    sum(ledger.cost) as cost
from ledger
inner join charge_kind using (kind)
inner join department_day using (day, team)
group by all
