-- One row says what a held hour is charged, by day, node and resource: the rate card's rate, else the node's own price.
-- The class is the one that the month's rates and reservations know the node by.
select
    node_price.day,
    cluster,
    node,
    node_price.resource,
    coalesce(moved_node.former_class, node_price.node_class) as node_class,
    node_price.site,
    node_price.is_rented,
    node_price.unit,
    node_price.capacity_hours,
    coalesce(rate_entry.rate, node_price.unit_price) as unit_price,
    node_price.unit_price as actual_price,
    rate_entry.rate is not null as has_rate
from node_price
left join moved_node using (cluster, node)
left join rate_entry
    on
        coalesce(moved_node.former_class, node_price.node_class) = rate_entry.node_class
        and node_price.resource = rate_entry.resource
