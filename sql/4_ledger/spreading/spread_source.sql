-- One row is an amount that policy moves on a day: a shared pool, a scope of idle capacity, or an adjustment for a
-- pool.
with sources as (
    select
        holding.day,
        'SharedCharge' as kind,
        holding.pool,
        sum(holding.cost) as cost
    from holding
    where holding.pool is not null
    group by all
    union all by name
    select
        uncovered_idle.day,
        'IdleCharge' as kind,
        uncovered_idle.cluster,
        -- A service is in no cluster, and so is a scope by itself.
        if(day_policy.idle_scope = 'resource' or is_service(uncovered_idle.resource), uncovered_idle.resource, null)
            as resource,
        sum(uncovered_idle.cost) as cost
    from uncovered_idle
    inner join day_policy on uncovered_idle.day = day_policy.day
    where day_policy.idle_policy <> 'separate'
    group by all
    union all by name
    select
        day,
        'Manual' as kind,
        pool,
        description,
        part,
        origin,
        sum(cost) as cost
    from adjustment
    where pool is not null and not follows_cost
    group by all
)

select
    row_number() over (order by day, pool, cluster, resource, description, part, origin) as source_id,
    *
from sources
where cost <> 0
