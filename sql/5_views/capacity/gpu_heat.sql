-- The share of each node's GPUs that was busy. One row per node and day; null where most of the day is unknown.
select
    cluster,
    node,
    day,
    capacity_hours - unmeasured_hours - unobserved_hours as known_hours,
    if(known_hours >= capacity_hours / 2, used_hours / known_hours, null) as busy_share
from node_gpu_day
cross join report_period
where day between first_day and last_day
