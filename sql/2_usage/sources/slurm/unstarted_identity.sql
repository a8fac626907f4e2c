-- One row is the identity of jobs that waited. Fills pod_identity. Skipped without stored_job_wait.
select distinct
    pod_key,
    cluster,
    coalesce(account, '__unowned__') as namespace,
    account,
    array_id(job) as workload,
    job_labels(unstarted_job) as labels,
    true as holds_nothing
from unstarted_job
