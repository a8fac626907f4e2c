-- The main figures of each department, with all that was below it. One row per department.
with centres as (
    select
        team as subject,
        arg_max(rollup_cost.cost_centre, day) as cost_centre
    from rollup_cost
    cross join report_period
    where day between first_day and last_day
    group by team
),

tokens as (
    select
        department as subject,
        sum(token_cost.unpriced_tokens) as unpriced_tokens
    from token_cost
    inner join department_day using (day, team)
    group by department
)

select
    scope,
    subject,
    centres.cost_centre,
    coalesce(tokens.unpriced_tokens, 0) as unpriced_tokens,
    branch.amount as total,
    branch.corrections,
    branch.earlier,
    branch.earlier_corrections,
    branch.amount - branch.corrections as compared,
    branch.change,
    change_percent(branch.change, branch.earlier) as change_percent
from branch
left join centres using (subject)
left join tokens using (subject)
where scope = 'department' and branch.depth = 0
