-- A year of each node, at the day's figures. One row per node in service.
select
    registered_node.node,
    node_capital.capex,
    node_cost.depreciation_cost * 365 as depreciation,
    node_cost.energy_cost * 365 as energy,
    node_cost.opex_cost * opex_calendar.parts_per_year as opex,
    node_cost.site_opex_cost * opex_calendar.parts_per_year as site_opex
from node_cost
cross join opex_calendar
inner join registered_node on node_cost.node_id = registered_node.node_id
inner join node_capital on node_cost.node_id = node_capital.node_id
