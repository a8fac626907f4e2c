-- The unused serving capacity in what was paid for self-hosted tokens, in whole cents. One row per subject and model,
-- and one without a model for all of them. The estate's is the sum of the teams'.
-- The amount is null in a month that was closed before this was worked out.
with models as (
    select
        subject_token_use.*,
        whole_cents(unused_cost, null, unit, (scope, subject), model) as amount
    from subject_token_use
    cross join money_unit
),

counted as (
    select * from models
    union all
    select * replace (null as model) from models
    union all
    select * replace ('estate' as scope, '' as subject, null as model) from models
    where models.scope = 'team'
)

select
    scope,
    subject,
    model,
    if(count(unused_cost) = count(*), sum(counted.amount), null) as amount,
    percent_of(sum(counted.amount), sum(cost)) as percent,
    not is_mostly_measured(sum(unmeasured_cost), sum(cost)) as is_lower_bound
from counted
group by scope, subject, model
