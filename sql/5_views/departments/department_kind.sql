-- Each department's cost under the headings of a team's bill, in cents that add up to its total.
-- One row per department, section of a statement and column of team_cost.
with kinds as (
    select
        department_day.department as subject,
        [list_position(sections, section), list_position(cost_columns, cost_column)] as place,
        charge_kind.section,
        charge_kind.cost_column,
        sum(ledger.cost) as cost
    from ledger
    inner join charge_kind using (kind)
    inner join department_day using (day, team)
    cross join listing
    group by all
    having sum(ledger.cost) <> 0
)

select
    department_summary.scope,
    kinds.* exclude (cost),
    count(*) over (partition by subject, section) = 1 as is_whole_section,
    whole_cents(kinds.cost, department_summary.total, unit, subject, place) as amount
from kinds
inner join department_summary using (subject)
cross join money_unit
