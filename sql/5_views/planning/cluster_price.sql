-- The hourly prices that `finops price export` writes for its one day. One row per cluster.
-- A resource has one price, which is the mean by capacity. A node's price includes its GPUs.
with resources as (
    select
        cluster,
        resource,
        sum(cost) / coalesce(nullif(sum(capacity_hours), 0), 1) as price
    from node_price
    where not is_service(resource)
    group by all
),

nodes as (
    select
        cluster,
        node,
        sum(cost) / 24 as price
    from node_price
    group by all
    having bool_or(resource <> 'storage')
)

select
    cluster,
    map(list(resource), list(price)) as resources,
    (
        select map(list(nodes.node), list(nodes.price)) from nodes
        where nodes.cluster = resources.cluster
    ) as nodes
from resources
group by cluster
