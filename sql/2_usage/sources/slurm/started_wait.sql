-- One row is the wait of a run with devices, from the time at which it could have run.
-- Fills source_wait. Skipped without stored_job.
select
    cluster,
    any_value(job) as name,
    run_key,
    epoch_ms(min(eligible_at)) as since_ms,
    since_ms as from_ms,
    epoch_ms(min(started_at)) as to_ms,
    1 as jobs
from job_run
where eligible_at < started_at and gres is not null and not is_instant
group by cluster, run_key
