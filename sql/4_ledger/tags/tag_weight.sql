-- One row gives the weight of a tag_key in a basis, by which the rows of `move` are divided over tags.
-- A credit follows the pods that it credits. A spread follows the team's base, of which team_base has the whole.
-- The true-up of tokens follows the calls. Skipped without dimension_entry.
with pods as (
    select
        day,
        team,
        cluster,
        namespace,
        resource,
        model,
        pool,
        tag_key,
        sum(cost) as cost
    from tagged_own_use
    where tags_follow in ('pods', 'runs')
    group by all
),

moves as (
    select
        * exclude (cost),
        move.cost as moved
    from move
    where basis is not null and exists (select 1 from dimension_entry)
),

offsets as (
    select
        basis,
        model,
        team,
        cluster,
        namespace,
        sum(moved) as moved
    from moves
    where tags_follow = 'serving'
    group by all
),

serving as (
    select
        offsets.basis,
        team,
        cluster,
        resource,
        pods.tag_key,
        pods.cost,
        as_money(offsets.moved * (pods.cost / sum(pods.cost) over (partition by offsets.basis))) as credit
    from pods
    inner join serving_part using (day, model, team, cluster, namespace, resource)
    inner join offsets using (model, team, cluster, namespace)
    where serving_part.held_cost + serving_part.passed_cost > 0 and pods.cost > 0
),

tokens as (
    select
        tagged_own_use.team,
        day_model.host_model as model,
        tagged_own_use.tag_key,
        sum(tagged_own_use.cost) as cost
    from tagged_own_use
    inner join day_model using (day, model)
    where tagged_own_use.hosting = 'self_hosted'
    group by all
),

scopes as (
    select distinct
        basis,
        team,
        base_cluster,
        base_resource
    from moves
    where tags_follow = 'base'
),

base as (
    select * from pods
    where pool is null
    union all by name
    select * replace (credit as cost) from serving
    union all by name
    select
        *,
        0 as tag_key
    from reservation_charge
    union all by name
    select
        *,
        0 as tag_key
    from service_use
    union all by name
    select
        team,
        cluster,
        '__none__' as resource,
        tag_key,
        cost
    from tagged_own_use
    where tags_follow = 'bills'
),

token_scopes as (
    select
        scopes.basis,
        scopes.team,
        serving_mix.model,
        exact_sum(serving_mix.share) as share
    from scopes
    inner join serving_mix
        on
            coalesce(scopes.base_cluster = serving_mix.cluster, true)
            and coalesce(scopes.base_resource = serving_mix.resource, true)
    group by all
),

weights as (
    select
        basis,
        tag_key,
        cost
    from serving
    union all
    select
        moves.basis,
        pods.tag_key,
        pods.cost
    from moves
    inner join pods using (day, pool, team, cluster, namespace)
    where moves.tags_follow = 'pool'
    union all
    select
        moves.basis,
        tagged_own_use.tag_key,
        tagged_own_use.cost
    from moves
    inner join tagged_own_use using (day, model, team, cluster, namespace)
    where moves.tags_follow = 'calls' and tagged_own_use.tags_follow = 'requests'
    union all
    select
        scopes.basis,
        base.tag_key,
        base.cost
    from scopes
    inner join base
        on
            scopes.team = base.team
            and coalesce(scopes.base_cluster = base.cluster, true)
            and coalesce(scopes.base_resource = base.resource, true)
    union all
    select
        token_scopes.basis,
        tokens.tag_key,
        as_money(tokens.cost * token_scopes.share) as cost
    from token_scopes
    inner join tokens using (team, model)
)

select
    basis,
    tag_key,
    sum(cost) as weight,
    sum(weight) over (partition by basis order by weight, tag_key) as weight_so_far,
    sum(weight) over (partition by basis) as total_weight
from weights
group by basis, tag_key
having weight >= (select coalesce(max(team_base.least_base), 0.000001) from team_base)
