-- What spreads are proportional to: direct cost outside shared pools, plus self-hosted tokens and serving offsets.
-- One row per team, cluster and resource. Tokens count where their model's pods ran.
with token_flows as (
    select
        team,
        host_model as model,
        cost
    from token_charge
    union all
    select
        team,
        model,
        cost
    from serving_offset
),

by_model as (
    select
        team,
        model,
        sum(cost) as cost
    from token_flows
    group by team, model
),

model_mix as (
    select
        model,
        cluster,
        resource,
        coalesce(
            sum(cost) / nullif(sum(sum(cost)) over (partition by model), 0), 1 / count(*) over (partition by model)
        ) as share
    from serving_day
    group by model, cluster, resource
),

parts as (
    select
        team,
        cluster,
        resource,
        cost
    from holding
    where pool is null
    union all
    select
        by_model.team,
        model_mix.cluster,
        model_mix.resource,
        as_money(by_model.cost * model_mix.share) as cost
    from by_model
    inner join model_mix on by_model.model = model_mix.model
)

select
    team,
    cluster,
    resource,
    sum(cost) as base,
    -- A smaller base counts as 0. The second term is what rounding token prices can leave with a model's owners.
    0.000001 + (select coalesce(sum(token_charge.tokens), 0) from token_charge) * 1e-18 as least_base
from parts
group by team, cluster, resource
