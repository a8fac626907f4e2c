-- Streamed: job_cost over the report's days. One row per run and team.
select
    cluster,
    namespace,
    workload,
    run,
    team,
    arg_max(job_cost.outcome, day) as outcome,
    min(job_cost.started_at) as started_at,
    arg_max_null(job_cost.ended_at, day) as ended_at,
    max(job_cost.waited_seconds) / 3600 as waited_hours,
    sum(job_cost.gpu_hours) as gpu_hours,
    sum(job_cost.core_hours) as core_hours,
    sum(job_cost.waived_cost) as waived_cost,
    sum(job_cost.cost) as cost
from job_cost
cross join report_period
where day between first_day and last_day
group by cluster, namespace, workload, run, team
