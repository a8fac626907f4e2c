-- One row is a run of a job, with how it ended. The parts of a resized job that share their start are one run.
-- Fills source_run. Skipped without stored_job.
select
    run_key,
    any_value(job_run.cluster) as cluster,
    any_value(job_run.namespace) as namespace,
    epoch_ms(any_value(started_at)) as started_ms,
    run_name(any_value(job), epoch_ms(any_value(started_at))) as run,
    min(if(is_instant, job_run.pod_key, null)) as pod_key,
    arg_max_null(final_ms, (is_open, recorded_until_ms, final_ms)) as ended_ms,
    arg_max(job_run.outcome, (is_open, recorded_until_ms, final_ms)) as outcome,
    greatest(max(date_diff('second', eligible_at, started_at)), if(count(eligible_at) > 0, 0, null)) as waited_seconds
from job_run
group by run_key
