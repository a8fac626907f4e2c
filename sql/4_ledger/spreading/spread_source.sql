-- The amounts that policy moves. One row per day and shared pool, scope of idle capacity, or adjustment for a pool.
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
        spare_capacity.day,
        'IdleCharge' as kind,
        spare_capacity.cluster,
        if(day_policy.idle_scope = 'resource', spare_capacity.resource, null) as resource,
        sum(spare_capacity.cost) as cost
    from spare_capacity
    inner join day_policy on spare_capacity.day = day_policy.day
    where spare_capacity.kind = 'Idle' and day_policy.idle_policy <> 'separate'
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
