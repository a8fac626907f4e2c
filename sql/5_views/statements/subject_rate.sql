-- Where the rates of a subject's pods come from. One row per subject, node class and resource.
-- The parts add up to actual_cost, which is what the hours cost. Under a rate card, cost is what they were charged.
select
    subject_entry.scope,
    subject_entry.subject,
    subject_entry.node_class,
    subject_entry.resource,
    subject_entry.unit,
    list_sort(list(distinct subject_entry.cluster || '/' || subject_entry.node)) as nodes,
    max(subject_entry.day) as last_day,
    sum(subject_entry.quantity) as hours,
    as_price(sum(subject_entry.cost) / sum(subject_entry.quantity)) as rate,
    sum(subject_entry.cost) as cost,
    sum(as_money(subject_entry.quantity / node_price.capacity_hours * node_price.depreciation_cost))
        as depreciation_cost,
    sum(as_money(subject_entry.quantity / node_price.capacity_hours * node_price.energy_cost)) as energy_cost,
    sum(as_money(subject_entry.quantity / node_price.capacity_hours * node_price.opex_cost)) as opex_cost,
    sum(as_money(subject_entry.quantity / node_price.capacity_hours * node_price.site_opex_cost)) as site_opex_cost,
    sum(as_money(subject_entry.quantity / node_price.capacity_hours * node_price.capital_cost)) as capital_cost,
    sum(as_money(subject_entry.quantity / node_price.capacity_hours * node_price.rental_cost)) as rental_cost,
    sum(priced(subject_entry.quantity, node_price.unit_price)) as actual_cost,
    as_price(actual_cost / sum(subject_entry.quantity)) as actual_rate
from subject_entry
inner join node_price using (day, cluster, node, resource)
where subject_entry.is_current and subject_entry.capacity is not null
group by all
