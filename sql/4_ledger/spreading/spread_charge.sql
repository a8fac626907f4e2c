-- One row is a team's part of an amount that policy spreads: idle cost, a shared pool or an adjustment. An amount that
-- nobody can take has no row. Skipped without spread_source.
with pools as (
    select distinct
        day,
        pool,
        split
    from day_pool
),

rules as (
    select
        spread_source.*,
        case
            when spread_source.pool is null then day_policy.idle_policy
            when pools.split is not null then pools.split
            -- The remaining cases are the pool `all` of every team, which only adjustments have.
            when spread_source.part = 'external' then 'spend'
            else 'proportional'
        end as split,
        day_policy.idle_owner,
        spread_source.pool is null and day_policy.idle_scope <> 'estate' as is_scoped
    from spread_source
    inner join day_policy on spread_source.day = day_policy.day
    left join pools on spread_source.day = pools.day and spread_source.pool = pools.pool
),

bases as (
    select
        rules.source_id,
        rules.split,
        team_base.team,
        sum(team_base.base) as base
    from rules
    inner join team_base on coalesce(rules.day = team_base.day, true)
    where
        not rules.is_scoped
        or (rules.cluster = team_base.cluster and coalesce(rules.resource = team_base.resource, true))
    group by rules.source_id, rules.split, team_base.team
    having sum(team_base.base) >= max(team_base.least_base)
),

weights as (
    select
        source_id,
        team,
        base as weight
    from bases
    where split = 'proportional'
    union all
    select
        source_id,
        team,
        1 as weight
    from bases
    where split = 'even' and team <> '__unowned__'
    union all
    select
        source_id,
        idle_owner as team,
        1 as weight
    from rules
    where split = 'owner'
    union all
    select
        rules.source_id,
        day_pool.team,
        day_pool.share as weight
    from rules
    inner join day_pool using (day, pool)
    where day_pool.share > 0
    union all
    select
        rules.source_id,
        coalesce(team_rename.day_name, external_charge.team) as team,
        sum(external_charge.cost) as weight
    from rules
    inner join external_charge on rules.split = 'spend' and coalesce(rules.origin = external_charge.vendor, true)
    left join team_rename on rules.day = team_rename.day and external_charge.team = team_rename.team
    group by all
    having weight > 0
)

select
    rules.source_id,
    rules.day,
    rules.kind,
    rules.pool,
    rules.cluster,
    rules.resource,
    rules.split as rule,
    weights.team,
    portion(
        rules.cost,
        weights.weight,
        sum(weights.weight) over (partition by weights.source_id order by weights.weight, weights.team),
        sum(weights.weight) over (partition by weights.source_id)
    ) as cost
from weights
inner join rules on weights.source_id = rules.source_id
