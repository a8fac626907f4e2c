-- How runs ended. One row per team and outcome.
select
    team,
    outcome,
    count(distinct hash(cluster, namespace, run)) as runs,
    sum(job_cost.gpu_hours) as gpu_hours,
    sum(job_cost.core_hours) as core_hours,
    sum(job_cost.waived_cost) as waived_cost,
    sum(job_cost.cost) as cost
from job_cost
cross join report_period
where day between first_day and last_day
group by team, outcome
