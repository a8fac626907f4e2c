-- idle_cost over the report's days. One row per kind, node class and team.
select
    kind,
    node_class,
    team,
    sum(if(resource = 'gpu', hours, 0)) as gpu_hours,
    sum(class_idle.cost) as cost
from class_idle
cross join report_period
where day between first_day and last_day
group by all
