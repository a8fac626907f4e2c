-- One row gives the work that waited, by team, namespace and size of job. A job that waited twice counts once. Of work
-- without pods, neither the size nor the number of jobs is known. Skipped without queued_work.
with each_job as (
    select
        queued_work.cluster,
        pod_owner.namespace,
        pod_owner.team,
        queued_work.name,
        if(queued_work.name is null, null, as_quantity(queued_work.cards)) as gpus,
        max(if(queued_work.name is null, null, queued_work.jobs)) as jobs,
        sum(exact(queued_work.cards * queued_work.jobs * ms_to_hours(queued_work.to_ms - queued_work.from_ms))) as hours
    from queued_work
    inner join pod_owner using (pod_key)
    group by all
)

select
    run_day.day,
    each_job.* exclude (name, jobs, hours),
    cast(sum(each_job.jobs) as bigint) as jobs,
    as_quantity(sum(each_job.hours)) as waiting_gpu_hours
from each_job
cross join run_day
group by all
