-- One row is a part of a team's base, by day, cluster and resource. The base counts pods outside shared pools,
-- reservations, services, bills and self-hosted tokens, less the credits for serving and for waived runs.
-- Tokens count where the model's pods ran, a credit where and when its owner's did, and a bill in no cluster.
with charges as (
    select
        day,
        team,
        host_model as model,
        sum(cost) as cost
    from token_charge
    group by all
),

sold as (
    select
        model,
        sum(cost) as cost
    from charges
    group by model
),

parts as (
    select
        day,
        team,
        cluster,
        resource,
        cost
    from holding
    where pool is null
    union all
    select
        day,
        team,
        cluster,
        resource,
        -cost as cost
    from waived_holding
    union all
    select
        day,
        team,
        cluster,
        resource,
        cost
    from reservation_charge
    union all
    select
        day,
        team,
        cluster,
        resource,
        cost
    from service_use
    union all
    select
        day,
        team,
        '__none__' as cluster,
        '__none__' as resource,
        cost
    from charged_bill
    union all
    select
        charges.day,
        charges.team,
        serving_mix.cluster,
        serving_mix.resource,
        as_money(charges.cost * serving_mix.share) as cost
    from charges
    inner join serving_mix on charges.model = serving_mix.model
    union all
    select
        day,
        team,
        cluster,
        resource,
        -held_cost - as_money(coalesce(sold.cost, 0) * (passed_cost / sum(passed_cost) over (partition by model)))
            as cost
    from serving_part
    left join sold using (model)
)

select
    day,
    team,
    cluster,
    resource,
    sum(cost) as base,
    -- A smaller base counts as 0. The second term is what rounding token prices can leave with a model's owners.
    0.000001 + (select coalesce(sum(token_charge.quantity), 0) from token_charge) * 1e-12 as least_base
from parts
where not is_pseudo_team(team)
group by day, team, cluster, resource
