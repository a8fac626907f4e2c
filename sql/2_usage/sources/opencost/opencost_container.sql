-- Streamed: One row says what OpenCost reports of a container in an hour, in our units.
-- Fills pod_container. Skipped without stored_container.
select
    cluster,
    'opencost' as source,
    lower(node) as node,
    namespace,
    -- With INGEST_POD_UID the name is followed by a space and the pod's id.
    split_part(pod, ' ', 1) as pod,
    container,
    container <> '__unmounted__' as is_pod,
    coalesce(controller, split_part(pod, ' ', 1)) as workload,
    pod_key(cluster, namespace, controller, pod, labels, namespace_labels) as pod_key,
    epoch_ms(hour) as hour_ms,
    epoch_ms(coalesce(started_at, hour)) as started_ms,
    epoch_ms(coalesce(ended_at, hour + interval 1 hour)) as ended_ms,
    least(greatest(coalesce(minutes, (ended_ms - started_ms) / 60000), 0), 60) / 60 as running_hours,
    -- OpenCost averages CPU use over the whole hour, and RAM use over the time in which the container ran.
    cpu_usage_cores as cpu_used_hours,
    gib(ram_usage_bytes) * running_hours as ram_used_hours,
    -- It gives the larger of request and use, but only the request while it is not scraped.
    greatest(cpu_core_hours, if(is_unscraped, cpu_used_hours, 0), 0) as cpu_hours,
    greatest(gib(ram_byte_hours), if(is_unscraped, ram_used_hours, 0), 0) as ram_hours,
    greatest(gpu_hours, 0) as gpu_hours,
    is_gpu_shared,
    controller_kind = 'daemonset' as is_daemon,
    controller_kind in ('job', 'cronjob') as is_batch,
    is_unscraped,
    true as omits_outages,
    nullif(volumes, 'null') as volumes
from labelled_container
