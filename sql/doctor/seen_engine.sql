-- One row is a workload whose engine counts tokens, with its model if it has one. The workload is null where the series
-- name no pod or job.
select
    pod_owner.namespace,
    pod_owner.workload,
    coalesce(engine_hour.served_name, '') as served_name,
    coalesce(engine_hour.model, pod_owner.model) as model,
    pod_identity.account is not null as is_job
from engine_hour
left join pod_owner using (pod_key)
left join pod_identity using (pod_key)
where engine_hour.input_tokens is not null
group by pod_owner.namespace, pod_owner.workload, engine_hour.served_name, engine_hour.model, pod_owner.model, is_job
-- An engine can be seen in an hour in which its pod is not.
qualify
    pod_owner.workload is not null
    or count(pod_owner.workload) over (partition by engine_hour.served_name) = 0
