-- Slurm's part of `pod_identity`. Skipped without stored_job.
with identities as (
    select distinct
        pod_key,
        cluster,
        namespace,
        account,
        workload,
        labels
    from job_run
    where ended_ms > started_ms
)

select
    identities.* exclude (account),
    coalesce(account_line.accounts, [identities.account]) as accounts,
    account_line.accounts is null as lacks_ancestors
from identities
left join account_line using (cluster, account)
