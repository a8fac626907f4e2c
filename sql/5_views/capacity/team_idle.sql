-- Idle cost. One row per team, kind and node class.
select
    team,
    kind,
    node_class,
    sum(if(resource = 'gpu', hours, 0)) as gpu_hours,
    sum(class_idle.cost) as cost
from class_idle
group by all
