-- One row is a stored run, with the time for which its record says that it held its nodes, on whichever days.
with timed as (
    select
        *,
        epoch_ms(started_at) + limit_minutes * 60000 + coalesce(suspended_seconds, 0) * 1000 as limit_ms,
        lead(started_at) over same_job is not null as runs_again,
        -- A job goes on after a resize, so that part ends as the next does.
        if(state = 'RESIZING', lead(state) over same_job, state) as last_state,
        case
            when is_withdrawn and not runs_again then epoch_ms(started_at)
            -- A copy that was saved while it ran is over once the job starts again.
            else epoch_ms(coalesce(ended_at, least(seen_at, lead(started_at) over same_job)))
        end as until_ms
    from stored_job
    window same_job as (partition by cluster, job order by started_at, ended_at nulls last)
)

select
    row_number() over () as run_id,
    *,
    -- After a resize, only the time of submission may say when the new size began. A job's runs never overlap.
    greatest(epoch_ms(greatest(started_at, submitted_at)), max(until_ms) over (
        partition by cluster, job order by started_at, until_ms, ended_at nulls last
        rows between unbounded preceding and 1 preceding
    )) as from_ms,
    coalesce(suspended_seconds > 0 and cpu_cores > 0, false) as was_suspended,
    -- Slurm lets a job overrun a little, and some that did end were hours over.
    coalesce(
        until_ms - limit_ms > greatest(3600000, if(ended_at is null, 0, limit_minutes * 60000))
        and state is distinct from 'SUSPENDED',
        false
    ) as is_overdue
from timed
