-- One row is work that was still waiting when the day ended, or that stopped waiting without a start.
-- Skipped without queued_work.
select
    run_day.day,
    queued_work.cluster,
    pod_owner.namespace,
    pod_owner.workload,
    queued_work.name as job,
    pod_owner.team,
    queued_work.node_class,
    queued_work.status,
    as_quantity(exact_sum(queued_work.cards * queued_work.jobs) / max(queued_work.jobs)) as gpus,
    max(queued_work.jobs) as jobs,
    make_timestamp(queued_work.since_ms * 1000) as started_at,
    make_timestamp(max(queued_work.to_ms) * 1000) as ended_at
from queued_work
inner join pod_owner using (pod_key)
cross join run_day
where queued_work.status is not null
group by all
