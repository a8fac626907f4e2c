-- One row is the identity of jobs that began or held anything this day. Fills pod_identity. Skipped without stored_job.
select
    pod_key,
    cluster,
    namespace,
    account,
    workload,
    labels,
    job_user,
    job_name,
    not bool_or(ended_ms > started_ms) as holds_nothing
from job_run
where ended_ms > started_ms or is_instant
group by all
