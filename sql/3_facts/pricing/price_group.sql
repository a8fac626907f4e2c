-- One row is a group of nodes whose price follows from the same figures, with those figures. `finops price` shows it.
with lines as (
    select
        node_amount.node_id,
        list({
            'kind': node_amount.kind,
            'line': node_amount.line,
            'amount': node_amount.amount,
            'currency': node_amount.currency,
            'exchange_rate': node_amount.exchange_rate,
            'per': node_amount.per,
            'units': units_of(node_amount.per, registered_node.gpus, registered_node.power_kw),
            'period': node_amount.period
        } order by node_amount.kind, node_amount.line) as lines
    from node_amount
    left join registered_node on node_amount.node_id = registered_node.node_id
    group by node_amount.node_id
),

purchases as (
    select
        node_id,
        list({
            'is_main': is_main,
            'lines': coalesce(line_names, []),
            'from': since,
            'years': life_years,
            'capex': capex,
            'residual_value': residual_value,
            'depreciation_cost': round(depreciation_cost, 9)
        } order by not is_main, since nulls first, life_years) as purchases
    from purchase
    group by node_id
),

shares as (
    select
        site_share.node_id,
        list({
            'lines': site_cost.lines,
            'period': site_cost.period,
            'amount': site_cost.opex,
            'per': site_cost.per,
            'by': if(site_cost.per is null, site_cost.unit, null),
            'classes': site_cost.classes,
            'weight': site_share.weight,
            'total_weight': site_share.total_weight,
            'cost': site_share.opex_cost
        } order by site_cost.cost_id) filter (where site_cost.asset is null) as site_costs,
        list({
            'asset': site_cost.asset,
            'in_service': shared_asset.depreciation_from,
            'lines': lines.lines,
            'purchases': purchases.purchases,
            'book_value': node_capital.opening_book_value,
            'whole_depreciation_cost': site_cost.depreciation_cost,
            'by': site_cost.unit,
            'classes': site_cost.classes,
            'weight': site_share.weight,
            'total_weight': site_share.total_weight,
            'depreciation_cost': site_share.depreciation_cost,
            'capital_cost': site_share.capital_cost
        } order by site_cost.cost_id) filter (where site_cost.asset is not null) as assets
    from site_share
    inner join site_cost on site_share.cost_id = site_cost.cost_id
    left join shared_asset on site_cost.asset_id = shared_asset.node_id
    left join node_capital on site_cost.asset_id = node_capital.node_id
    left join lines on site_cost.asset_id = lines.node_id
    left join purchases on site_cost.asset_id = purchases.node_id
    group by site_share.node_id
),

sites as (
    select
        node_cost.site,
        exact_sum(node_cost.site_opex_per_year) as opex_per_year,
        count(*) as nodes
    from node_cost
    where
        node_cost.site in (select site_opex_line.site from site_opex_line)
        and (node_cost.site_opex_cost > 0 or node_cost.node_id not in (select service_entry.node_id from service_entry))
    group by node_cost.site
),

resources as (
    select
        node_resource.node_id,
        list({
            'resource': node_price.resource,
            'unit': node_price.unit,
            'capacity': node_resource.capacity,
            'share': node_resource.share,
            'cost': node_price.cost,
            'unit_price': node_price.unit_price,
            'energy_price': as_price(round(node_price.energy_cost / node_price.capacity_hours, 9)),
            'capital_price': as_price(round(node_price.capital_cost / node_price.capacity_hours, 9))
        } order by node_price.resource <> 'gpu', node_price.resource) as resources,
        sum(node_price.cost) as cost
    from node_price
    inner join node_resource using (cluster, node, resource)
    group by node_resource.node_id
)

select
    registered_node.node_class,
    registered_node.site,
    list(registered_node.cluster || '/' || registered_node.node order by registered_node.cluster, registered_node.node)
        as nodes,
    registered_node.gpu_model,
    min(registered_node.depreciation_from) as first_depreciation_from,
    max(registered_node.depreciation_from) as last_depreciation_from,
    registered_node.depreciation_years,
    node_capital.capex,
    node_capital.residual_value,
    lines.lines,
    registered_node.power_kw,
    site_tariff.pue,
    site_tariff.energy_price * site_tariff.energy_exchange_rate as energy_price_kwh,
    opex_calendar.parts_per_year,
    round(sites.opex_per_year, 6) as site_opex_per_year,
    sites.nodes as site_nodes,
    round(node_cost.depreciation_cost, 9) as depreciation_cost,
    node_cost.energy_cost,
    node_cost.opex_cost,
    node_cost.site_opex_cost,
    resources.cost as cost_per_day,
    resources.cost / 24 as cost_per_node_hour,
    resources.resources,
    opex_calendar.parts_per_month,
    node_cost.yearly_opex as opex_per_year,
    node_cost.monthly_opex as opex_per_month,
    days_in_year(node_cost.day) as days_in_year,
    coalesce(purchases.purchases, []) as purchases,
    coalesce(shares.assets, []) as assets,
    coalesce(shares.site_costs, []) as site_costs,
    capital_rate.rate as cost_of_capital,
    -- Nodes of different ages are one group, unless their book value has a price.
    if(capital_rate.rate > 0, node_capital.opening_book_value, null) as book_value,
    node_capital.capital_cost as own_capital_cost,
    node_cost.capital_cost,
    -- Under `rate: class`, this leads from the node's own parts to the mean that it is charged at.
    round(
        resources.cost - node_cost.depreciation_cost - node_cost.energy_cost - node_cost.opex_cost
        - node_cost.site_opex_cost - node_cost.capital_cost,
        4
    ) as pooled_cost
from registered_node
cross join opex_calendar
cross join capital_rate
inner join node_cost on registered_node.node_id = node_cost.node_id
inner join node_capital on registered_node.node_id = node_capital.node_id
inner join lines on registered_node.node_id = lines.node_id
inner join resources on registered_node.node_id = resources.node_id
inner join site_tariff on registered_node.site = site_tariff.site
left join purchases on registered_node.node_id = purchases.node_id
left join shares on registered_node.node_id = shares.node_id
left join sites on registered_node.site = sites.site
group by all
