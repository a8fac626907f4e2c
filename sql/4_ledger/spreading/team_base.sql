-- What spreads are proportional to: pods outside shared pools, reservations, self-hosted tokens, serving offsets and
-- bills. One row per team, cluster and resource. Tokens count where the model's pods ran, an offset where its owner's
-- did, and a bill in no cluster.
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
        team,
        cluster,
        resource,
        cost
    from reservation_charge
    union all
    select
        team,
        '__none__' as cluster,
        '__none__' as resource,
        cost
    from charged_bill
    where not is_pseudo_team(team)
    union all
    select
        charges.team,
        serving_mix.cluster,
        serving_mix.resource,
        as_money(charges.cost * serving_mix.of_all) as cost
    from charges
    inner join serving_mix on charges.model = serving_mix.model
    union all
    select
        team,
        cluster,
        serving_mix.resource,
        as_money(credits.cost * serving_mix.of_own) as cost
    from credits
    inner join serving_mix using (model, team, cluster)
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
