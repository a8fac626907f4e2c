-- What spreads are proportional to: direct cost outside shared pools, plus self-hosted tokens and serving offsets.
-- One row per team, cluster and resource. Tokens count where the model's pods ran, and an offset where its owner's did.
with charges as (
    select
        team,
        host_model as model,
        sum(cost) as cost
    from token_charge
    group by all
),

credits as (
    select
        team,
        model,
        cluster,
        sum(cost) as cost
    from serving_offset
    group by all
),

-- Cost of days without logs is not passed on, unless there is no other.
passed_on as (
    select * from serving_day qualify is_logged = bool_or(is_logged) over (partition by model)
),

mix as (
    select
        model,
        team,
        cluster,
        resource,
        sum(cost) as cost
    from passed_on
    group by all
),

shares as (
    select
        model,
        team,
        cluster,
        resource,
        coalesce(cost / nullif(sum(cost) over of_model, 0), 1 / count(*) over of_model) as of_all,
        coalesce(cost / nullif(sum(cost) over of_owner, 0), 1 / count(*) over of_owner) as of_own
    from mix
    window of_model as (partition by model), of_owner as (partition by model, team, cluster)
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
        charges.team,
        shares.cluster,
        shares.resource,
        as_money(charges.cost * shares.of_all) as cost
    from charges
    inner join shares on charges.model = shares.model
    union all
    select
        team,
        cluster,
        shares.resource,
        as_money(credits.cost * shares.of_own) as cost
    from credits
    inner join shares using (model, team, cluster)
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
