-- One row gives the work that waited in a queue. Fills queue_quota. Skipped without queue_backlog.
select
    usage_day.day,
    cluster,
    scheduler,
    queue,
    as_quantity(exact_sum(cards * ms_to_hours(to_ms - from_ms))) as pending_gpu_hours,
    as_quantity(exact_sum(jobs * ms_to_hours(to_ms - from_ms))) as pending_job_hours
from queue_backlog
cross join usage_day
group by all
