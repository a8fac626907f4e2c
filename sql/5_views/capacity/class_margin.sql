-- The held hours of the report's days that were not charged at cost. One row per class and resource.
select
    node_class,
    resource,
    sum(workload_holding.hours) as hours,
    sum(workload_holding.cost) as cost,
    sum(workload_holding.actual_cost) as actual_cost,
    as_price(sum(workload_holding.cost) / sum(workload_holding.hours)) as rate,
    as_price(sum(workload_holding.actual_cost) / sum(workload_holding.hours)) as actual_rate
from workload_holding
cross join report_period
where day between first_day and last_day and workload_holding.cost <> workload_holding.actual_cost
group by node_class, resource
