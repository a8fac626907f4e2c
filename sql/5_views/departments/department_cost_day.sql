-- Each department's cost on every day on which it was in the tree, 0 if it had none.
with days as (
    select distinct
        day,
        department
    from department_day
)

select
    'department' as scope,
    days.department as subject,
    days.day,
    coalesce(rollup_cost.total_cost, 0) as cost
from days
left join rollup_cost on days.day = rollup_cost.day and days.department = rollup_cost.team
