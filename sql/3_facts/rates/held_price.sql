-- What a held hour is charged: the rate card's rate, else the node's own price. One row per day, node and resource.
select
    node_price.day,
    node_price.cluster,
    node_price.node,
    resource,
    node_class,
    node_price.site,
    node_price.is_rented,
    node_price.unit,
    node_price.capacity_hours,
    coalesce(rate_entry.rate, node_price.unit_price) as unit_price,
    node_price.unit_price as actual_price,
    rate_entry.rate is not null as has_rate
from node_price
left join rate_entry using (node_class, resource)
