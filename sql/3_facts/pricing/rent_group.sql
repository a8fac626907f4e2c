-- One row prices an hour of a rented class's node, with the figures behind that. `finops price` shows it.
select
    node_rent.node_class,
    node_rent.provider,
    node_rent.gpu_model,
    node_rent.price_per_hour,
    node_rent.currency,
    node_rent.exchange_rate,
    node_rent.rent / node_rent.hours as cost_per_node_hour,
    list({
        'resource': resource,
        'unit': rented_price.unit,
        'capacity': node_resource.capacity,
        'share': node_resource.share,
        'unit_price': rented_price.unit_price
    } order by resource <> 'gpu', resource) as resources
from rented_price
inner join node_resource using (cluster, node, resource)
inner join node_rent using (cluster, node)
group by all
