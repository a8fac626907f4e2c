-- The GPU capacity of each class and site, what was held and what was busy. One row per day, class and site.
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
    where kind = 'Unobserved' and resource = 'gpu'
),

nodes as (
    select
        day,
        cluster,
        node,
        node_class,
        site,
        sum(cost) as cost,
        sum(if(resource = 'gpu', capacity_hours, 0)) as capacity_hours
    from node_price
    group by all
)

select
    day,
    nodes.node_class,
    nodes.site,
    sum(nodes.cost) as cost,
    sum(nodes.capacity_hours - coalesce(unobserved.hours, 0)) as observed_hours,
    sum(nodes.capacity_hours) as capacity_hours,
    coalesce(sum(held.hours), 0) as held_hours,
    coalesce(sum(held.used_hours), 0) as used_hours,
    coalesce(sum(held.unmeasured_hours), 0) as unmeasured_hours
from nodes
left join held using (day, cluster, node)
left join unobserved using (day, cluster, node)
where nodes.capacity_hours > 0
group by all
