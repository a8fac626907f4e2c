-- One row gives a GPU node's cards in an hour, with their kind and the card-hours that nobody held.
select
    resource_hour.cluster,
    resource_hour.node,
    resource_hour.reported_node,
    resource_hour.hour_ms,
    card_kind(node_size) as kind,
    node_size.node_class,
    node_size.gpus,
    resource_hour.capacity_hours,
    resource_hour.capacity_hours - resource_hour.held_hours - resource_hour.unobserved_hours as idle_hours
from resource_hour
inner join node_capacity using (cluster, node, resource)
inner join node_size using (node_id)
where resource = 'gpu'
