-- Streamed: One row is a run to store: a run of the day, or another day's run on the nodes of a suspended one.
-- A copy that has ended beats one that has not, and a later copy beats an earlier one. What the winner lacks comes from
-- the others, and no run is lost by being absent.
with copies as (
    select
        * exclude (zone_set) replace (
            masked(account) as account, masked(partition) as partition, masked(qos) as qos, masked(wckey) as wckey,
            masked(job_user) as job_user, masked(job_name) as job_name
        )
    from fetched_job
    union all by name
    select
        held_job.*,
        0 as copy_rank
    from held_job
    -- A stored run that was read in a zone which has since been corrected is dropped, or it would pass for another run.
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
        -- Only a newer copy brings a withdrawn run back.
        coalesce(max(seen_at) filter (where is_withdrawn) >= max(seen_at), false) as was_withdrawn,
        arg_max(nodes, (len(nodes) > 0, rank)) as nodes,
        list(copy_rank) as copy_ranks
    from identified
    -- The rows of a resized job can share their start.
    group by coalesce(raw_id, job), started_at, if(state = 'RESIZING', ended_at, null)
),

dated as (
    select
        runs.*,
        coalesce(runs.ended_at, runs.seen_at) as until,
        runs.started_at < fetch_day.day + 1 and (runs.started_at >= fetch_day.day or until > fetch_day.day) as is_in_day
    from runs
    cross join fetch_day
),

answers as (
    select * from fetched_job_answer
    union all by name
    select
        *,
        0 as copy_rank
    from held_job_answer
),

mixes as (
    select distinct
        copy_ranks,
        unnest(copy_ranks) as judged_rank,
        ended_at is not null as has_ended
    from dated
    where is_in_day
),

-- The files of two partitions have no run in common, and Slurm purges the runs that ended first. So an answer speaks
-- for another's runs only if it shares one with it. Of the held runs it must share a finished one, if any is.
judges as (
    select
        answers.copy_rank,
        answers.seen_from,
        answers.seen_until,
        mixes.judged_rank
    from answers
    inner join fetch_day on answers.seen_from < fetch_day.day + 1 and answers.seen_until > fetch_day.day
    cross join mixes
    where not list_has_any(answers.remarks, ['warnings', 'local_day', 'private'])
    group by all
    having
        bool_or(list_contains(mixes.copy_ranks, answers.copy_rank) and (mixes.has_ended or mixes.judged_rank > 0))
        or (mixes.judged_rank = 0 and not bool_or(mixes.has_ended))
),

-- A run is withdrawn if it was running, and a later answer for its time does not have it.
withdrawn as (
    select distinct
        dated.job,
        dated.started_at
    from dated
    inner join judges on list_max(dated.copy_ranks) = judges.judged_rank
    where
        dated.ended_at is null and dated.started_at < judges.seen_until and dated.seen_at > judges.seen_from
        and not list_contains(dated.copy_ranks, judges.copy_rank)
        and (judges.copy_rank > judges.judged_rank or judges.seen_until > dated.seen_at + interval 2 minute)
),

visits as not materialized (
    select
        job,
        started_at,
        until,
        is_in_day,
        suspended_seconds,
        unnest(nodes) as host
    from dated
),

suspensions as (
    select
        host,
        min(started_at) as first_at,
        max(until) as last_at
    from visits
    where is_in_day and suspended_seconds > 0
    group by host
),

met as (
    select distinct
        visits.job,
        visits.started_at
    from visits
    inner join suspensions using (host)
    where not visits.is_in_day and visits.started_at < suspensions.last_at and visits.until > suspensions.first_at
)

select
    dated.*,
    dated.ended_at is null and (dated.was_withdrawn or withdrawn.job is not null) as is_withdrawn
from dated
left join withdrawn using (job, started_at)
left join met using (job, started_at)
where dated.is_in_day or met.job is not null
