-- One row gives a node's part of a row of site_cost, for each node in service of that cost's classes.
-- A service that draws no power, such as a licence, takes no room at its site, and has a part only if it is listed.
with weights as (
    select
        site_cost.*,
        registered_node.node_id,
        if(
            site_cost.unit = 'capex',
            node_capital.capex,
            units_of(site_cost.unit, registered_node.gpus, registered_node.power_kw)
        ) as weight
    from site_cost
    inner join registered_node on site_cost.site = registered_node.site
    inner join node_capital on registered_node.node_id = node_capital.node_id
    where
        registered_node.is_in_service
        and coalesce(
            list_contains(site_cost.classes, registered_node.node_class),
            registered_node.cluster <> '__none__' or registered_node.power_kw > 0
        )
),

totals as (
    select
        *,
        cast(sum(exact(weight)) over (partition by cost_id) as double) as total_weight,
        -- A price per unit is not divided, and neither is a cost that no node can take.
        if(per is null and total_weight > 0, total_weight, 1) as divisor
    from weights
)

select
    cost_id,
    node_id,
    asset,
    weight,
    total_weight,
    totals.opex_cost * weight / divisor as opex_cost,
    totals.opex_per_year * weight / divisor as opex_per_year,
    totals.depreciation_cost * weight / divisor as depreciation_cost,
    totals.capital_cost * weight / divisor as capital_cost,
    weight / divisor as share
from totals
