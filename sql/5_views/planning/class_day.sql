-- The GPU capacity of each owned class and site, what was held and what was busy. One row per day, class and site.
-- Rented capacity follows demand, so it neither fills up nor says how busy a bought node would be.
with nodes as (
    select
        day,
        cluster,
        node,
        node_class,
        site,
        sum(cost) as cost
    from node_price
    where not is_rented
    group by all
)

select
    day,
    nodes.node_class,
    nodes.site,
    sum(nodes.cost) as cost,
    sum(node_gpu_day.capacity_hours - node_gpu_day.unobserved_hours) as observed_hours,
    sum(node_gpu_day.capacity_hours) as capacity_hours,
    sum(node_gpu_day.held_hours) as held_hours,
    sum(node_gpu_day.used_hours) as used_hours,
    sum(node_gpu_day.unmeasured_hours) as unmeasured_hours
from nodes
inner join node_gpu_day using (day, cluster, node)
group by all
