-- One row gives the quota of a queue, by day and cluster, with the cost of what it borrowed and the work that waited.
-- A flavor does not say which nodes it ran on, so borrowing is valued at the cluster's mean price.
with mean_price as (
    select
        cluster,
        as_price(sum(priced(capacity_hours, unit_price)) / sum(capacity_hours)) as unit_price
    from held_price
    where resource = 'gpu'
    group by cluster
),

queues as (
    select
        day,
        cluster,
        scheduler,
        queue,
        min(queue_quota.cohort) as cohort,
        sum(columns('_hours$'))  -- noqa: AL03
    from queue_quota
    group by day, cluster, scheduler, queue
)

select
    queues.*,
    mean_price.unit_price,
    priced(queues.borrowed_gpu_hours, mean_price.unit_price) as borrowed_cost
from queues
left join mean_price on queues.cluster = mean_price.cluster
