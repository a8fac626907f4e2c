-- One row gives the GPU-hours of a class in one state, by day and cluster, at what they cost. A node's states add up to
-- its capacity.
with held as (
    select
        day,
        cluster,
        node,
        sum(used_hours) as used,
        sum(unused_hours) as unused,
        sum(unmeasured_hours) as unmeasured
    from workload_cost
    where resource = 'gpu'
    group by all
),

spare as (
    select
        day,
        cluster,
        node,
        sum(if(capacity = 'idle', quantity, 0)) as idle,
        sum(if(capacity = 'unobserved', quantity, 0)) as unobserved
    from charge
    where capacity in ('idle', 'unobserved') and resource = 'gpu'
    group by all
),

nodes as (
    select
        day,
        cluster,
        node_price.node_class,
        node_price.unit_price,
        held.* exclude (day, cluster, node),
        spare.unobserved,
        least(coalesce(idle_cause.down_hours, 0), coalesce(spare.idle, 0)) as down,
        least(coalesce(idle_cause.stranded_hours, 0), coalesce(spare.idle, 0) - down) as stranded,
        spare.idle - down - stranded as free,
        coalesce(idle_cause.is_health_known, false) as is_health_known,
        coalesce(idle_cause.is_waiting_known, false) as is_waiting_known,
        if(
            idle_cause.is_health_known and idle_cause.is_waiting_known,
            0,
            greatest(free - coalesce(idle_cause.surely_free_hours, 0), 0)
        ) as unknown
    from node_price
    left join held using (day, cluster, node)
    left join spare using (day, cluster, node)
    left join idle_cause using (day, cluster, node)
    where node_price.resource = 'gpu'
),

states as (
    select
        *,
        unnest(['used', 'unused', 'unmeasured', 'down', 'stranded', 'free', 'unobserved']) as state,
        unnest([used, unused, unmeasured, down, stranded, free, unobserved]) as hours
    from nodes
)

select
    day,
    cluster,
    node_class,
    state,
    sum(hours) as gpu_hours,
    sum(priced(hours, unit_price)) as cost,
    sum(if(state = 'free', unknown, 0)) as unknown_gpu_hours,
    sum(if(state = 'free', priced(unknown, unit_price), 0)) as unknown_cost,
    if(state in ('stranded', 'free'), bool_and(states.is_health_known), null) as is_health_known,
    if(state = 'free', bool_and(states.is_waiting_known), null) as is_waiting_known
from states
where hours <> 0
group by day, cluster, node_class, state
