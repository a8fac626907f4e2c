-- Streamed: what became of each node's GPU capacity. One row per day and node that has GPUs.
with held as (
    select
        day,
        cluster,
        node,
        sum(hours) as hours,
        sum(used_hours) as used_hours,
        sum(unmeasured_hours) as unmeasured_hours
    from workload_cost
    where resource = 'gpu'
    group by all
),

unobserved as (
    select
        day,
        cluster,
        node,
        quantity as hours
    from ledger
    inner join charge_kind using (kind)
    where capacity = 'unobserved' and resource = 'gpu'
)

select
    day,
    cluster,
    node,
    node_price.capacity_hours,
    coalesce(unobserved.hours, 0) as unobserved_hours,
    coalesce(held.hours, 0) as held_hours,
    coalesce(held.used_hours, 0) as used_hours,
    coalesce(held.unmeasured_hours, 0) as unmeasured_hours
from node_price
left join held using (day, cluster, node)
left join unobserved using (day, cluster, node)
where node_price.resource = 'gpu'
