-- One row is a finding on money in the price book that nobody is charged, or on a price that rests on a fallback.
select
    'book_value_left' as code,
    concat_ws('/', nullif(registered_node.cluster, '__none__'), registered_node.node) as subject,
    'Left service before it was written off. Its book value is charged to nobody.' as message,
    node_capital.opening_book_value as amount
from registered_node
inner join node_capital on registered_node.node_id = node_capital.node_id
where not registered_node.is_in_service and not registered_node.is_paused and node_capital.opening_book_value >= 0.005
union all
select
    'depreciation_uncharged' as code,
    registered_node.cluster || '/' || registered_node.node as subject,
    'Out of service between two rows of the register. Its depreciation runs on, and is charged to nobody.' as message,
    node_capital.depreciation_cost as amount
from registered_node
inner join node_capital on registered_node.node_id = node_capital.node_id
where registered_node.is_paused and node_capital.depreciation_cost > 0
union all
select
    'node_name_reused' as code,
    cluster || '/' || node as subject,
    format('A node of this name had left another cluster. Depreciation was taken to start on {}.', depreciation_from)
        as message,
    node_capital.depreciation_cost as amount
from registered_node
inner join node_capital on registered_node.node_id = node_capital.node_id
where registered_node.is_in_service and registered_node.is_identity_assumed
union all
select
    'book_value_left' as code,
    shared_asset.site || '/' || shared_asset.asset as subject,
    'The shared asset left service before it was written off. Its book value is charged to nobody.' as message,
    node_capital.opening_book_value as amount
from shared_asset
inner join node_capital on shared_asset.node_id = node_capital.node_id
where not shared_asset.is_in_service and node_capital.opening_book_value >= 0.005
union all
select
    'site_without_nodes' as code,
    subject,
    message,
    amount
from unborne_cost
union all
select
    'energy_not_measured' as code,
    registered_node.cluster || '/' || registered_node.node as subject,
    printf('%.1f card-hours have no energy readings and are priced at rated power.', node_cost.rated_card_hours)
        as message,
    node_cost.energy_cost / node_cost.energy_kwh
    * node_cost.rated_card_hours * (registered_node.power_kw - registered_node.host_power_kw)
    / registered_node.gpus as amount
from node_cost
inner join registered_node on node_cost.node_id = registered_node.node_id
where node_cost.rated_card_hours > 0.2 * registered_node.gpus and node_cost.energy_kwh > 0
union all
select
    rent_problem.code,
    rent_problem.subject,
    rent_problem.message,
    exact_sum(rent_problem.hours * node_rent.price_per_hour * node_rent.exchange_rate) as amount
from rent_problem
left join node_rent using (cluster, node)
group by all
