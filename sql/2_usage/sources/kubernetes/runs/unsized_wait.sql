-- One row is an hour in which a pod waited for a GPU of unknown size, and did not start that day.
-- Skipped without waiting_pod.
with unsized as (
    select
        cluster,
        namespace,
        pod
    from indirect_request
    union
    select
        cluster,
        namespace,
        pod
    from pod_sign
    where metric = 'request' and gpu_kind(lower(label_value(labels, 'resource'))) = 'unknown'
)

select distinct
    cluster,
    unnest(range(hour_of(greatest(pod_wait.from_ms, epoch_ms(usage_day.day))), pod_wait.to_ms, 3600000)) as hour_ms
from waiting_pod
semi join unsized using (cluster, namespace, pod)
inner join pod_wait using (cluster, pod_key, from_ms, to_ms)
cross join usage_day
where waiting_pod.pod = pod_wait.name and pod_wait.status is not null and pod_wait.cards is null
