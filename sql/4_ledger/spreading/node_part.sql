-- Streamed: One row is a part of a node's price, such as energy, by day and resource.
-- Owned hardware is known by its site, and what is rented by its class.
select
    day,
    cluster,
    node,
    resource,
    if(is_rented, node_class, site) as origin,
    node_price.cost as whole_cost,
    unnest(if(is_rented, ['rented'], ['depreciation', 'energy', 'opex', 'capital'])) as part,
    unnest(
        if(is_rented, [rental_cost], [depreciation_cost, energy_cost, opex_cost + site_opex_cost, capital_cost])
    ) as cost
from node_price
