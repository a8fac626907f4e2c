-- quota_usage over the report's days. One row per queue.
select
    cluster,
    scheduler,
    queue,
    sum(columns('_hours$'))  -- noqa: AL03
from quota_usage
cross join report_period
where day between first_day and last_day
group by cluster, scheduler, queue
