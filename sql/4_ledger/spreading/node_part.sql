-- Streamed: each node's price by what it pays for. One row per day, node, resource and part.
select
    day,
    cluster,
    node,
    resource,
    site,
    node_price.cost as whole_cost,
    unnest(['depreciation', 'energy', 'opex', 'capital']) as part,
    unnest([depreciation_cost, energy_cost, opex_cost + site_opex_cost, capital_cost]) as cost
from node_price
