-- How runs ended. One row per team and outcome. A run that a closed month knows as running has its later outcome.
select
    team,
    outcome,
    count(distinct hash(cluster, namespace, run)) as runs,
    sum(period_run.gpu_hours) as gpu_hours,
    sum(period_run.core_hours) as core_hours,
    sum(period_run.waived_cost) as waived_cost,
    sum(period_run.cost) as cost
from period_run
group by team, outcome
