-- idle_cost over the report's days. One row per kind, node class and team.
select
    idle_cost.kind,
    node_price.node_class,
    idle_cost.team,
    sum(if(resource = 'gpu', idle_cost.hours, 0)) as gpu_hours,
    sum(idle_cost.cost) as cost
from idle_cost
cross join report_period
inner join node_price using (day, cluster, node, resource)
where idle_cost.day between report_period.first_day and report_period.last_day
group by all
