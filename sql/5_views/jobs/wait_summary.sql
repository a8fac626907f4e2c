-- queue_wait over the report's days. One row per team and size of job.
with days as (
    select
        day,
        team,
        gpus,
        sum(jobs) as jobs,
        sum(waiting_gpu_hours) as waiting_gpu_hours
    from queue_wait
    cross join report_period
    where day between first_day and last_day
    group by all
)

select
    team,
    gpus,
    count(*) as days,
    max(days.jobs) as most_jobs,
    sum(days.waiting_gpu_hours) as waiting_gpu_hours
from days
group by team, gpus
