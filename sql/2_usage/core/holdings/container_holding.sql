-- One row says what a container held of a resource in an hour, before that is fitted to the node. Hours without a usage
-- figure are unmeasured, not unused. A pod that may be read twice holds nothing.
with quantities as (
    select
        cluster,
        node,
        pod_key,
        container_run.run_key,
        hour_ms,
        bridged_share,
        unnest(['cpu', 'ram']) as resource,
        unnest([cpu_hours, ram_hours]) as hours,
        unnest([cpu_used_hours, ram_used_hours]) as used_hours
    from container
    anti join twice_read_pod using (node, pod_key)
    left join container_run using (container_id)
    where node is not null
)

select
    cluster,
    node,
    pod_key,
    run_key,
    hour_ms,
    bridged_share,
    resource,
    hours,
    if(used_hours is null, 0, hours) as measured_hours,
    least(greatest(used_hours, 0), hours) as used_hours
from quantities
where hours > 0
union all by name
select
    cluster,
    node,
    pod_key,
    container_run.run_key,
    hour_ms,
    greatest(gpu_container.bridged_share, 0) as bridged_share,
    'gpu' as resource,
    gpu_container.card_hours as hours,
    coalesce(gpu_use.measured_hours, 0) as measured_hours,
    coalesce(gpu_use.used_hours, 0) as used_hours,
    gpu_use.energy_kwh,
    gpu_container.readings = 'pooled' as is_estimated
from gpu_container
anti join twice_read_pod using (node, pod_key)
left join gpu_use using (container_id)
left join container_run using (container_id)
union all by name
select
    cluster,
    node,
    pod_key,
    hour_ms,
    bridged_share,
    'storage' as resource,
    gib_hours as hours,
    0 as measured_hours,
    0 as used_hours
from volume_holding
where gib_hours > 0 and node is not null
