-- The tokens without a known cost, which a department's total lacks. One row per department with tokens.
select
    'department' as scope,
    department_day.department as subject,
    sum(token_cost.unpriced_tokens) as unpriced_tokens
from token_cost
inner join department_day using (day, team)
group by all
