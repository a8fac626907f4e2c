-- Each subject's cost on every day run, 0 if it had none.
with costs as (
    select
        scope,
        subject,
        day,
        sum(cost) as cost
    from subject_entry
    where is_current
    group by all
),

subjects as (
    select distinct
        scope,
        subject
    from costs
),

days as (
    select distinct day from costs
)

select
    scope,
    subject,
    day,
    coalesce(costs.cost, 0) as cost
from subjects
cross join days
left join costs using (scope, subject, day)
