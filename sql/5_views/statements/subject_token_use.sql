-- The part of what teams and namespaces paid for self-hosted tokens that is unused or unmeasured serving capacity.
-- One row per subject and model. The parts are null if the month was closed before they were worked out.
-- A model has one such share for the whole month, so a namespace takes its team's in proportion to what it was booked.
with paid as (
    select
        scope,
        subject,
        day,
        model,
        team,
        sum(subject_entry.cost) as cost
    from subject_entry
    where is_current and hosting = 'self_hosted'
    group by all
    having sum(subject_entry.cost) <> 0
),

-- A caller that runs the model's pods itself can do something about them.
served as (
    select
        scope,
        subject,
        model,
        sum(cost) / nullif(sum(sum(cost)) over (partition by scope, model), 0) as own_share
    from subject_entry
    where is_current and capacity = 'held' and model is not null
    group by scope, subject, model
),

parts as (
    select
        paid.scope,
        paid.subject,
        model,
        sum(paid.cost) as cost,
        sum(running_share(token_cost.unused_cost, paid.cost, token_cost.cost)) as unused_cost,
        sum(running_share(token_cost.unmeasured_cost, paid.cost, token_cost.cost)) as unmeasured_cost
    from paid
    inner join token_cost using (day, model, team)
    group by all
)

select
    parts.*,
    coalesce(served.own_share, 0) as own_share,
    as_money(parts.unused_cost * (1 - coalesce(served.own_share, 0))) as others_unused_cost
from parts
left join served using (scope, subject, model)
