-- Streamed: the runs to store. A copy that has ended beats one that has not, and a later copy an earlier one.
-- What the winner lacks comes from the others, and no run is lost by being absent. One row per run in the day.
with copies as (
    select
        * exclude (zone_set) replace (
            masked(account) as account, masked(partition) as partition, masked(qos) as qos, masked(wckey) as wckey
        )
    from fetched_job
    union all by name
    select
        held_job.*,
        0 as copy_rank
    from held_job
    -- Read in a zone that has since been corrected, it would pass for another run.
    anti join fetched_job on held_job.job = fetched_job.job and held_job.zone <> fetched_job.zone_set
),

-- An export may have either id alone.
identified as (
    select
        * replace (coalesce(raw_id, max(raw_id) over (partition by job, started_at)) as raw_id),
        (ended_at is not null, seen_at, copy_rank, ended_at) as rank
    from copies
),

runs as (
    select
        started_at,
        arg_max(job, (length(job), job)) as job,
        arg_max(
            columns(
                * exclude (job, started_at, ended_at, seen_at, is_time_doubted, is_withdrawn, nodes, rank, copy_rank)
            ),
            rank
        ),
        arg_max(ended_at, rank) as ended_at,
        if(count(ended_at) = 0, max(seen_at), null) as seen_at,
        bool_and(is_time_doubted) as is_time_doubted,
        -- It was running, and a later answer for its time does not have it.
        count(ended_at) = 0 and max(copy_rank) = 0 and (
            bool_or(is_withdrawn)
            or coalesce(started_at < (select max(answer.seen_until) from fetched_job_answer as answer), false)
        ) as is_withdrawn,
        arg_max(nodes, (len(nodes) > 0, rank)) as nodes
    from identified
    -- The rows of a resized job can share their start.
    group by coalesce(raw_id, job), started_at, if(state = 'RESIZING', ended_at, null)
)

select runs.* from runs
cross join fetch_day
where
    runs.started_at < fetch_day.day + 1
    and (runs.started_at >= fetch_day.day or coalesce(runs.ended_at, runs.seen_at) > fetch_day.day)
