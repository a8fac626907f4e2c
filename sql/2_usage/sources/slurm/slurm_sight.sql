-- One row says that Slurm's answers show health or waiting in an hour. A node in maintenance gets no event, so health
-- takes both of sacctmgr's lists. Fills source_sight. Skipped without slurm_cluster.
with shown as (
    select
        cluster,
        'health' as shows
    from stored_outage
    where node is null
    group by cluster
    having count(distinct entity) = 2
    union all
    select
        cluster,
        'waiting' as shows
    from stored_job_wait
    where job is null
)

select
    shown.*,
    true as is_of_jobs,
    day_hour.hour_ms
from shown
cross join day_hour
