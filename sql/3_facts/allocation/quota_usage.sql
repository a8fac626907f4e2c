-- One row gives the quota of one of Kueue's queues, by day and cluster, with the cost of what it borrowed.
-- A flavor does not say which nodes it ran on, so borrowing is valued at the cluster's mean price.
with mean_price as (
    select
        cluster,
        as_price(sum(priced(capacity_hours, unit_price)) / sum(capacity_hours)) as unit_price
    from held_price
    where resource = 'gpu'
    group by cluster
)

select
    queue_quota.*,
    mean_price.unit_price,
    priced(queue_quota.borrowed_gpu_hours, mean_price.unit_price) as borrowed_cost
from queue_quota
left join mean_price on queue_quota.cluster = mean_price.cluster
