-- A year of each node, at the day's figures. One row per node in service.
-- Book value falls as a purchase ages, so the cost of capital is that of a mean year of its life.
with tied_up as (
    select
        node_id,
        sorted_sum(if(depreciation_cost > 0, (capex + residual_value) / 2, opening_book_value)) as mean_value
    from purchase
    group by node_id
),

assets as (
    select
        site_share.node_id,
        sorted_sum(site_share.depreciation_cost) as depreciation_cost,
        sorted_sum(site_share.share * tied_up.mean_value) as mean_value
    from site_share
    inner join site_cost on site_share.cost_id = site_cost.cost_id
    inner join tied_up on site_cost.asset_id = tied_up.node_id
    group by site_share.node_id
)

select
    registered_node.node,
    node_capital.capex,
    node_cost.depreciation_cost * 365 as depreciation,
    node_cost.energy_cost * 365 as energy,
    node_cost.yearly_opex + 12 * node_cost.monthly_opex as opex,
    node_cost.site_opex_per_year as site_opex,
    (coalesce(tied_up.mean_value, 0) + coalesce(assets.mean_value, 0)) * capital_rate.rate as capital,
    -- The parts of depreciation and capital that are for shared assets.
    coalesce(assets.depreciation_cost, 0) * 365 as asset_depreciation,
    coalesce(assets.mean_value, 0) * capital_rate.rate as asset_capital
from node_cost
cross join capital_rate
inner join registered_node on node_cost.node_id = registered_node.node_id
inner join node_capital on node_cost.node_id = node_capital.node_id
left join tied_up on node_cost.node_id = tied_up.node_id
left join assets on node_cost.node_id = assets.node_id
