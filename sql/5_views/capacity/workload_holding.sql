-- Streamed: workload_cost on all days, with each row's class and the parts of its actual cost.
select
    workload_cost.*,
    node_price.node_class,
    priced(workload_cost.used_hours, workload_cost.unit_price) as used_cost,
    priced(workload_cost.unused_hours, workload_cost.unit_price) as unused_cost,
    priced(workload_cost.unmeasured_hours, workload_cost.unit_price) as unmeasured_cost,
    as_money(workload_cost.hours / node_price.capacity_hours * node_price.depreciation_cost) as depreciation_cost,
    as_money(workload_cost.hours / node_price.capacity_hours * node_price.energy_cost) as energy_cost,
    as_money(workload_cost.hours / node_price.capacity_hours * node_price.opex_cost) as opex_cost,
    as_money(workload_cost.hours / node_price.capacity_hours * node_price.site_opex_cost) as site_opex_cost,
    as_money(workload_cost.hours / node_price.capacity_hours * node_price.capital_cost) as capital_cost,
    as_money(workload_cost.hours / node_price.capacity_hours * node_price.rental_cost) as rental_cost
from workload_cost
inner join node_price using (day, cluster, node, resource)
