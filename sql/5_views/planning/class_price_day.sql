-- The hours that were held at each price on the report's days. One row per day, class, resource and price.
select
    day,
    node_price.node_class,
    resource,
    workload_cost.unit_price,
    sum(workload_cost.hours) as hours
from workload_cost
inner join node_price using (day, cluster, node, resource)
cross join report_period
where day between first_day and last_day
group by all
