-- One row is a stored run, with the time of the day for which it is charged and what it held on all its nodes. From
-- ended_ms to possibly_until_ms it may have held them too.
with answered as (
    select
        cluster,
        max(to_ms) as answered_until_ms
    from answered_span
    cross join usage_day
    where from_ms < day_end_ms(usage_day)
    group by cluster
),

judged as (
    select
        *,
        -- Slurm gives lost jobs an end and the state NODE_FAIL when it starts afresh. Any other end is believed,
        -- unless other jobs had taken its place before then.
        is_overdue and coalesce(ended_at is null or state = 'NODE_FAIL' or displaced_run.run_id is not null, false)
            as is_runaway,
        coalesce(
            ended_at is null and not (runs_again or is_withdrawn) and until_ms < answered_until_ms - 120000, false
        ) as has_vanished,
        epoch_ms(usage_day.day) as day_ms,
        day_end_ms(usage_day) as day_end_ms
    from job_record
    cross join usage_day
    left join answered using (cluster)
    left join displaced_run using (run_id)
)

select
    run_id,
    cluster,
    job,
    raw_id,
    coalesce(account, '__unowned__') as namespace,
    account,
    array_id(job) as workload,
    job_labels(judged) as labels,
    job_user,
    job_name,
    hash(cluster, workload, labels, job_user, job_name) as pod_key,
    run_key(cluster, namespace, job, epoch_ms(started_at)) as run_key,
    greatest(from_ms, day_ms) as started_ms,
    least(until_ms, day_end_ms) as recorded_until_ms,
    least(recorded_until_ms, if(is_runaway, limit_ms, null)) as ended_ms,
    if(has_vanished and until_ms > day_ms, least(answered_until_ms, day_end_ms), recorded_until_ms)
        as possibly_until_ms,
    started_at,
    eligible_at,
    coalesce(ended_at = started_at and epoch_ms(started_at) between day_ms and day_end_ms - 1, false) as is_instant,
    partition,
    case
        when is_runaway or has_vanished then 'unknown'
        when ended_at is not null then outcome_of(last_state)
        when runs_again or is_withdrawn then 'unknown'
        else 'running'
    end as outcome,
    if(outcome = 'running', null, least(until_ms, if(is_runaway, limit_ms, null))) as final_ms,
    ended_at is null as is_open,
    has_vanished,
    was_suspended,
    limit_minutes,
    is_time_doubted and epoch_ms(started_at) < day_end_ms and until_ms >= day_ms as is_time_doubted,
    is_withdrawn and not runs_again as is_withdrawn,
    len(nodes) = 0 or (cpu_cores is null and gres is null) as is_unsized,
    nodes,
    node_count,
    cpu_cores,
    gib(ram_bytes) as ram_gib,
    gres
from judged
