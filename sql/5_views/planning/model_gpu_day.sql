-- The GPU time of each model's pods on the report's days. One row per day, model, class and site.
select
    day,
    gpu_activity.model,
    node_price.node_class,
    node_price.site,
    sum(workload_cost.hours) as held_hours,
    sum(workload_cost.used_hours) as used_hours,
    sum(workload_cost.unused_hours) as unused_hours,
    sum(workload_cost.unmeasured_hours) as unmeasured_hours
from workload_cost
cross join report_period
inner join gpu_activity using (day, cluster, node, namespace, workload, team)
inner join node_price using (day, cluster, node, resource)
where
    resource = 'gpu' and gpu_activity.model is not null
    and day between report_period.first_day and report_period.last_day
group by all
