-- The workloads that a month's statements count as runs of a job. One row per month, team and such workload.
-- As in workload_job, the month before counts too in telling a run from what lasts.
with months as (
    select
        month_of(day) as month,
        team,
        namespace,
        workload,
        list(distinct cluster) as clusters,
        count(model) as models,
        min(day) as first_day,
        max(day) as last_day
    from ledger
    inner join charge_kind using (kind)
    where charge_kind.capacity = 'held'
    group by all
)

select
    month,
    team,
    clusters,
    namespace,
    workload,
    job_name(workload) as job
from months
where job <> workload
window recent as (partition by team, namespace, workload order by month range interval 1 month preceding)
qualify is_run(sum(models) over recent, min(first_day) over recent, max(last_day) over recent)
