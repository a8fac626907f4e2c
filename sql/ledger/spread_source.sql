-- The amounts that policy moves. One row per day and shared pool, and per day and scope of idle capacity.
with sources as (
    select
        holding.day,
        holding.pool,
        sum(holding.cost) as cost
    from holding
    where holding.pool is not null
    group by all
    union all by name
    select
        spare_capacity.day,
        spare_capacity.cluster,
        if(day_policy.idle_scope = 'resource', spare_capacity.resource, null) as resource,
        sum(spare_capacity.cost) as cost
    from spare_capacity
    inner join day_policy on spare_capacity.day = day_policy.day
    where spare_capacity.kind = 'Idle' and day_policy.idle_policy <> 'separate'
    group by all
)

select
    row_number() over (order by day, pool, cluster, resource) as source_id,
    *
from sources
where cost <> 0
