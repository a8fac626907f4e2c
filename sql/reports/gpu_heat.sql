-- The share of each node's GPUs that was busy. One row per node and day; null where most of the day is unknown.
with used as (
    select
        day,
        cluster,
        node,
        sum(used_hours) as used_hours,
        sum(unmeasured_hours) as unknown_hours
    from workload_cost
    where resource = 'gpu'
    group by all
),

unobserved as (
    select
        day,
        cluster,
        node,
        quantity as hours
    from ledger
    where kind = 'Unobserved' and resource = 'gpu'
)

select
    cluster,
    node,
    day,
    node_price.capacity_hours - coalesce(used.unknown_hours, 0) - coalesce(unobserved.hours, 0) as known_hours,
    if(known_hours >= node_price.capacity_hours / 2, coalesce(used.used_hours, 0) / known_hours, null) as busy_share
from node_price
cross join report_period
left join used using (day, cluster, node)
left join unobserved using (day, cluster, node)
where node_price.resource = 'gpu' and day between report_period.first_day and report_period.last_day
