-- One row gives the cost of a year of a node in service, at the day's figures.
-- Book value falls as a purchase ages, so the cost of capital is that of a mean year of its life.
with tied_up as (
    select
        node_id,
        sorted_sum(if(not is_main and since is null, capex, 0)) as prepaid,
        sorted_sum(if(not is_main and since is null, depreciation_cost, 0)) as prepaid_depreciation,
        sorted_sum(if(depreciation_cost > 0, (capex + residual_value) / 2, opening_book_value)) as mean_value
    from purchase
    group by node_id
),

shared as (
    select
        site_share.node_id,
        sorted_sum(site_share.depreciation_cost) as depreciation_cost,
        sorted_sum(site_share.share * coalesce(tied_up.mean_value, 0)) as mean_value,
        sorted_sum(if(site_cost.is_equal, 0, site_share.opex_per_year)) as weighted_opex,
        sorted_sum(if(site_cost.is_equal, site_cost.opex_per_year, 0)) as equal_opex
    from site_share
    inner join site_cost on site_share.cost_id = site_cost.cost_id
    left join tied_up on site_cost.asset_id = tied_up.node_id
    group by site_share.node_id
)

select
    registered_node.node,
    node_capital.capex,
    node_cost.depreciation_cost * 365 as depreciation,
    node_cost.energy_cost * 365 as energy,
    node_cost.yearly_opex + 12 * node_cost.monthly_opex as opex,
    node_cost.site_opex_per_year as site_opex,
    (coalesce(tied_up.mean_value, 0) + coalesce(shared.mean_value, 0)) * capital_rate.rate as capital,
    capital_rate.rate as cost_of_capital,
    -- These are parts of the amounts above. `finops plan` keeps them apart, so that its what-ifs leave them alone.
    coalesce(tied_up.prepaid, 0) as prepaid,
    tied_up.prepaid / nullif(tied_up.prepaid_depreciation * 365, 0) as prepaid_years,
    coalesce(shared.depreciation_cost * 365 + shared.mean_value * capital_rate.rate, 0) as shared_assets,
    coalesce(shared.weighted_opex, 0) as weighted_site_opex,
    -- The rest of site_opex is one node's part of this.
    coalesce(shared.equal_opex, 0) as equal_site_opex
from node_cost
cross join capital_rate
inner join registered_node on node_cost.node_id = registered_node.node_id
inner join node_capital on node_cost.node_id = node_capital.node_id
left join tied_up on node_cost.node_id = tied_up.node_id
left join shared on node_cost.node_id = shared.node_id
