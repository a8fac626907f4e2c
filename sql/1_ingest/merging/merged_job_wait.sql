-- Streamed: One row is a wait to store that no run of the day shows, or without a job the sign that waits are known.
-- A later answer replaces a wait that was open, also where an array has become single tasks since. A hold makes Slurm
-- forget the time before it, so what was seen of that stays.
with copies as (
    select
        * replace (
            masked(account) as account, masked(partition) as partition, masked(qos) as qos, masked(wckey) as wckey
        )
    from fetched_job_wait
    union all by name
    select
        *,
        0 as copy_rank
    from held_job_wait
),

later as (
    select
        array_id(job) as array_id,
        copy_rank,
        min(eligible_at) as eligible_at
    from (
        select
            job,
            copy_rank,
            eligible_at
        from fetched_job_wait
        union all
        select
            job,
            copy_rank,
            eligible_at
        from fetched_job
    ) as fetched
    where
        array_id(job) in (
            select array_id(copies.job) from copies
            where copies.seen_at is not null
        )
    group by all
),

standing as (
    select copies.* from copies
    anti join later
        on
            array_id(copies.job) = later.array_id and copies.copy_rank < later.copy_rank
            and copies.seen_at >= later.eligible_at
)

select * from standing
qualify row_number() over (partition by job, eligible_at order by ended_at is null, copy_rank desc) = 1
