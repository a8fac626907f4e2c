-- Nodes whose price follows from the same figures, with those figures. One row per group; `finops price` shows them.
with lines as (
    select
        node_id,
        list(struct_pack(kind, line, amount, currency, exchange_rate) order by kind, line) as lines
    from node_amount
    group by node_id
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
            'unit_price': node_price.unit_price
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
    site_cost.opex_cost * opex_calendar.parts_per_year as site_opex_per_year,
    site_cost.nodes as site_nodes,
    round(node_cost.depreciation_cost, 9) as depreciation_cost,
    node_cost.energy_cost,
    node_cost.opex_cost,
    node_cost.site_opex_cost,
    resources.cost as cost_per_day,
    resources.cost / 24 as cost_per_node_hour,
    resources.resources
from registered_node
cross join opex_calendar
inner join node_cost on registered_node.node_id = node_cost.node_id
inner join node_capital on registered_node.node_id = node_capital.node_id
inner join lines on registered_node.node_id = lines.node_id
inner join resources on registered_node.node_id = resources.node_id
inner join site_tariff on registered_node.site = site_tariff.site
left join site_cost on registered_node.site = site_cost.site
group by all
