-- The time for which a run is charged, and what it held on all its nodes. One row per stored run.
with timed as (
    select
        *,
        -- After a resize, only the time of submission may say when the new size began.
        epoch_ms(greatest(started_at, submitted_at)) as from_ms,
        epoch_ms(started_at) + limit_minutes * 60000 + coalesce(suspended_seconds, 0) * 1000 as limit_ms,
        -- A copy that was saved while it ran is over once the job starts again.
        epoch_ms(coalesce(ended_at, least(seen_at, lead(started_at) over same_job))) as until_ms,
        lead(started_at) over same_job is not null as runs_again
    from stored_job
    window same_job as (partition by cluster, job order by started_at, ended_at nulls last)
),

judged as (
    select
        *,
        -- Slurm lets a job overrun a little, and some that did end were hours over.
        coalesce(
            until_ms - limit_ms > greatest(3600000, if(ended_at is null, 0, limit_minutes * 60000))
            and state is distinct from 'SUSPENDED',
            false
        ) as is_runaway,
        -- The runs of one job never overlap.
        max(until_ms) over (
            partition by cluster, job order by started_at, until_ms, ended_at nulls last
            rows between unbounded preceding and 1 preceding
        ) as earlier_until_ms
    from timed
)

select
    row_number() over () as run_id,
    cluster,
    job,
    raw_id,
    coalesce(account, '__unowned__') as namespace,
    account,
    regexp_extract(job, '^\d+') as workload,
    cast(json_object('account', account, 'partition', partition, 'qos', qos, 'wckey', wckey) as varchar) as labels,
    hash(cluster, workload, labels) as pod_key,
    greatest(from_ms, earlier_until_ms, epoch_ms(usage_day.day)) as started_ms,
    least(until_ms, epoch_ms(usage_day.day) + 86400000) as claimed_until_ms,
    least(claimed_until_ms, if(is_runaway, limit_ms, null)) as ended_ms,
    started_at,
    ended_at is null as is_open,
    runs_again,
    limit_minutes,
    is_time_doubted,
    is_withdrawn,
    nodes,
    node_count,
    cpu_cores,
    gib(ram_bytes) as ram_gib,
    gres
from judged
cross join usage_day
