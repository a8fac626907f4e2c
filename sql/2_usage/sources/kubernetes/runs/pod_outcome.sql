-- One row is the life of a pod on a node. Lives whose start is not known are one run, which ended as the last did.
-- Fills source_run. Skipped without pod_life.
select
    cluster,
    namespace,
    pod,
    coalesce(pod_life.scheduled_ms, 0) as from_ms,
    run_name(pod, pod_life.scheduled_ms) as run,
    run_key(cluster, namespace, pod, pod_life.scheduled_ms) as run_key,
    pod_life.creator_kind = 'Job' as is_batch,
    pod_life.scheduled_ms as started_ms,
    pod_life.ended_ms,
    pod_life.outcome,
    (pod_life.bound_ms - least(greatest(pod_life.created_ms, waiting_pod.from_ms), pod_life.bound_ms)) // 1000
    * if(pod_life.created_ms is null, null, 1) as waited_seconds
from pod_life
left join waiting_pod using (cluster, namespace, pod, uid)
where pod_life.bound_ms is not null
qualify row_number() over (
    partition by cluster, namespace, pod, pod_life.scheduled_ms order by pod_life.first_ms desc, uid asc
) = 1
