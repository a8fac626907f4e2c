-- One row is a held device that was idle when the last hour ended.
select
    cluster,
    device,
    namespace,
    pod,
    arg_max(pod_key, until_ms) as pod_key,
    arg_max(node, until_ms) as node,
    arg_max(fraction, until_ms) as fraction,
    min(since_ms) as since_ms
from pod_idle_period
group by cluster, device, namespace, pod, period_id
having max(until_ms) >= (select last_hour.end_ms from last_hour)
