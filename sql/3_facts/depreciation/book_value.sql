-- The figures of node_capital, kept for the depreciation schedule. One row per day and node in service.
select
    run_day.day,
    registered_node.cluster,
    registered_node.node,
    registered_node.depreciation_from,
    registered_node.node_class,
    registered_node.site,
    as_money(node_capital.capex) as capex,
    as_money(node_capital.residual_value) as residual_value,
    as_money(node_capital.opening_book_value) as opening_value,
    as_money(node_capital.depreciation_cost) as charge
from registered_node
cross join run_day
inner join node_capital on registered_node.node_id = node_capital.node_id
where registered_node.is_in_service
