-- One row is a day on which GPUs were held by runs whose wait is not known, or of which job_cost has no rows at all.
with held as (
    select distinct day from workload_cost
    cross join report_period
    where day between first_day and last_day and resource = 'gpu'
),

runs as (
    select
        day,
        bool_and(waited_seconds is not null or gpu_hours = 0) as has_waits
    from job_cost
    cross join report_period
    where day between first_day and last_day
    group by day
)

select
    day,
    runs.day is not null as has_runs
from held
left join runs using (day)
where runs.has_waits is not true
