-- One row gives the share of a model's serving cost on a day that a calling team or __unobserved__ bears. The owners
-- bear the rest.
with days as (
    select
        day,
        model,
        sum(held_cost) / nullif(sum(cost), 0) as held_share,
        sum(passed_cost) / nullif(sum(cost), 0) as passed_share,
        sum(sum(passed_cost)) over (partition by model) as month_cost
    from serving_part
    group by day, model
),

callers as (
    select
        host_model as model,
        team,
        sum(cost) as paid,
        sum(sum(cost)) over (partition by host_model) as all_paid
    from token_charge
    where cost > 0
    group by host_model, team
)

-- Where a set price recovers more than a model costs, its callers bear all of that cost and no more.
select
    days.day,
    days.model,
    callers.team,
    least(days.passed_share, 1 - days.held_share) * (callers.paid / greatest(days.month_cost, callers.all_paid))
        as share
from days
inner join callers on days.model = callers.model
union all
select
    day,
    model,
    '__unobserved__' as team,
    held_share as share
from days
where held_share > 0
