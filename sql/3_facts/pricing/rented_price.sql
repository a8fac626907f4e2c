-- One row is a rented node's row of `node_price`, by day and resource. Skipped without node_rent.
-- Every node of a class has the same price, so `rate: class` changes nothing.
select
    run_day.day,
    node_rent.cluster,
    node_rent.node,
    node_resource.resource,
    node_rent.node_class,
    node_rent.provider as site,
    node_rent.gpu_model,
    node_resource.unit,
    as_quantity(node_resource.capacity * node_rent.hours) as capacity_hours,
    as_price(node_rent.rent * node_resource.share / capacity_hours) as unit_price,
    priced(capacity_hours, unit_price) as cost,
    as_money(0) as depreciation_cost,
    as_money(0) as energy_cost,
    as_money(0) as opex_cost,
    as_money(0) as site_opex_cost,
    as_money(0) as capital_cost,
    cost as rental_cost,
    true as is_rented
from node_rent
inner join node_resource on node_rent.node_id = node_resource.node_id
cross join run_day
