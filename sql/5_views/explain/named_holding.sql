-- The rows of workload_holding for the explained workload, or for the runs of the explained job, on all days.
with holdings as (
    select
        workload_holding.*,
        month_of(day) as month,
        explained_workload.name
    from workload_holding
    inner join explained_workload using (cluster, namespace)
    where starts_with(workload, rtrim(explained_workload.name, '*'))
)

select holdings.* exclude (name)
from holdings
left join workload_run using (month, team, namespace, workload)
where name in (workload, workload_run.job)
