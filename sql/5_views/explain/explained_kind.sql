-- The explained department's cost by kind, in cents that add up to those of its teams. One row per column of team_cost.
with kinds as (
    select
        charge_kind.cost_column,
        sum(ledger.cost) as cost
    from ledger
    inner join charge_kind using (kind)
    inner join team_tree using (day, team)
    inner join explained_subject on explained_subject.scope = 'team' and team_tree.ancestor = explained_subject.subject
    cross join report_period
    where day between first_day and last_day
    group by all
),

department as (select sum(amount) as total from explained_team)

select
    list_position(listing.cost_columns, cost_column) as place,
    kinds.*,
    whole_cents(cost, department.total, unit, true, place) as amount
from kinds
cross join department
cross join listing
cross join money_unit
where cost <> 0
