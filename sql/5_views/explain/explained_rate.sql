-- Where the rates of the traced hours come from. One row per node class and resource.
-- The parts add up to actual_cost, which is what the hours cost. Under a rate card, cost is what they were charged.
select
    explained_subject.scope,
    explained_subject.subject,
    node_price.node_class,
    resource,
    node_price.unit,
    list_sort(list(distinct cluster || '/' || node)) as nodes,
    max(day) as last_day,
    sum(traced_hour.hours) as hours,
    as_price(sum(traced_hour.cost) / nullif(sum(traced_hour.hours), 0)) as rate,
    sum(traced_hour.cost) as cost,
    sum(as_money(traced_hour.hours / node_price.capacity_hours * node_price.depreciation_cost)) as depreciation_cost,
    sum(as_money(traced_hour.hours / node_price.capacity_hours * node_price.energy_cost)) as energy_cost,
    sum(as_money(traced_hour.hours / node_price.capacity_hours * node_price.opex_cost)) as opex_cost,
    sum(as_money(traced_hour.hours / node_price.capacity_hours * node_price.site_opex_cost)) as site_opex_cost,
    sum(as_money(traced_hour.hours / node_price.capacity_hours * node_price.capital_cost)) as capital_cost,
    sum(as_money(traced_hour.hours / node_price.capacity_hours * node_price.rental_cost)) as rental_cost,
    sum(priced(traced_hour.hours, node_price.unit_price)) as actual_cost,
    as_price(sum(priced(traced_hour.hours, node_price.unit_price)) / nullif(sum(traced_hour.hours), 0)) as actual_rate
from traced_hour
inner join node_price using (day, cluster, node, resource)
cross join explained_subject
group by all
