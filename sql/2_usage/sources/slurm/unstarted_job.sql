-- One row is a stored wait that no run of the day ends. One that is open lasts until it was last seen.
with answered as (
    select
        cluster,
        least(max(to_ms), any_value(day_end_ms(usage_day))) as answered_until_ms
    from answered_span
    cross join usage_day
    where from_ms < day_end_ms(usage_day)
    group by cluster
)

select
    stored_job_wait.*,
    waiting_key(stored_job_wait) as pod_key,
    epoch_ms(coalesce(ended_at, seen_at)) as to_ms,
    case
        when ended_at is null then if(to_ms >= answered_until_ms - 120000, 'waiting', 'gave_up')
        else if(host is not null or to_ms > answered_until_ms, 'waiting', 'gave_up')
    end as status
from stored_job_wait
left join answered using (cluster)
anti join stored_job using (cluster, job, eligible_at)
where job is not null
