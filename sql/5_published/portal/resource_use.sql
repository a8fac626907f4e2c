-- How much of what pods held on the report's days was busy. One row per resource.
select
    resource,
    unit,
    sum(workload_cost.hours) as hours,
    sum(workload_cost.used_hours) as used_hours,
    sum(workload_cost.unused_hours) as unused_hours,
    sum(workload_cost.unmeasured_hours) as unmeasured_hours,
    sum(if(is_estimated, workload_cost.hours, 0)) as estimated_hours,
    sum(workload_cost.cost) as cost
from workload_cost
cross join report_period
where day between first_day and last_day
group by resource, unit
