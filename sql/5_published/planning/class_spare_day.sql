-- The card-hours that nobody held, on the report's days. One row per day and class that has some.
select
    day,
    node_price.node_class,
    sum(idle_cost.hours) as unallocated_hours
from idle_cost
cross join report_period
inner join node_price using (day, cluster, node, resource)
where
    idle_cost.kind = 'unallocated' and resource = 'gpu'
    and day between report_period.first_day and report_period.last_day
group by all
