-- One row is a stored series, by cluster, metric and labels, with what it measures in our units. dcgm-exporter 4.9
-- renamed its metrics and changed their units, and an upgrade mixes both generations in one day.
-- Skipped without stored_sample.
with known (metric, kind, scale) as (
    values
    ('DCGM_FI_PROF_GR_ENGINE_ACTIVE', 'engine', 1e0),
    ('DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO', 'engine', 1),
    ('DCGM_FI_DEV_GPU_UTIL', 'utilisation', 0.01),
    ('DCGM_FI_DEV_GPU_UTIL_RATIO', 'utilisation', 1),
    ('DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION', 'joules', 0.001),
    ('DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL', 'joules', 1),
    ('DCGM_FI_DEV_POWER_USAGE', 'watts', 1),
    ('DCGM_FI_DEV_BOARD_POWER_WATTS', 'watts', 1),
    ('DCGM_FI_DEV_FB_USED', 'memory_gib', 1 / 1024),
    ('DCGM_FI_DEV_FB_USED_BYTES', 'memory_gib', gib(1)),
    ('DCGM_FI_PROF_PIPE_TENSOR_ACTIVE', 'tensor', 1),
    ('DCGM_FI_PROF_TENSOR_UTIL_RATIO', 'tensor', 1),
    ('DCGM_FI_PROF_DRAM_ACTIVE', 'dram', 1),
    ('DCGM_FI_PROF_DRAM_UTIL_RATIO', 'dram', 1),
    ('gpu_gfx_activity', 'engine', 0.01),
    ('gpu_energy_consumed', 'joules', 0.000001),
    ('gpu_power_usage', 'watts', 1),
    ('gpu_package_power', 'watts', 1),
    ('gpu_average_package_power', 'watts', 1),
    ('gpu_used_vram', 'memory_gib', 1 / 1024),
    ('kube_pod_container_resource_requests', 'request', 1),
    ('kube_node_status_capacity', 'capacity', 1),
    ('kube_pod_annotations', 'annotations', 1),
    ('kube_pod_resourceclaim_info', 'dra_claim', 1),
    ('hami_vgpu_memory_allocated_bytes', 'slice_mib', 1 / 1048576),
    ('vGPUMemoryAllocated', 'slice_mib', 1 / 1048576),
    ('vGPUPodsDeviceAllocated', 'slice_mib', 1 / 1048576),
    ('hami_vgpu_core_allocated_ratio', 'slice_cores', 0.01),
    ('vGPUCoreAllocated', 'slice_cores', 0.01),
    ('hami_gpu_memory_limit_bytes', 'card_mib', 1 / 1048576),
    ('GPUDeviceMemoryLimit', 'card_mib', 1 / 1048576),
    ('kube_pod_info', 'pod_info', 1),
    ('kueue_cluster_queue_nominal_quota', 'nominal_quota', 1),
    ('kueue_cluster_queue_resource_usage', 'quota_used', 1),
    ('volcano_queue_deserved_scalar_resources', 'nominal_quota', 0.001),
    ('volcano_queue_allocated_scalar_resources', 'quota_used', 0.001),
    ('kai_queue_deserved_gpus', 'nominal_quota', 1),
    ('kai_queue_allocated_gpus', 'quota_used', 1)
    union all
    select
        metric,
        'inference' as kind,
        1 as scale
    from engine_metric
),

stored as (
    select distinct
        cluster,
        metric,
        labels
    from stored_sample
),

-- AMD's exporter puts a prefix of the site's choice before its names.
names as (
    select
        metric,
        regexp_extract(
            metric, '(?:^|_)(gpu_(gfx_activity|energy_consumed|power_usage|(average_)?package_power|used_vram))$', 1
        ) as amd_name
    from stored
    group by metric
)

select
    -- Where two series report a device at one instant the higher id is taken, so those that name a pod come last.
    cast(row_number() over (
        order by label_value(stored.labels, 'exported_pod') is not null, stored.cluster, stored.labels, stored.metric
    ) as integer) as series_id,
    stored.cluster,
    stored.metric,
    stored.labels,
    known.kind,
    known.scale,
    case when stored.metric like 'DCGM%' then 'DCGM' when names.amd_name <> '' then 'AMD' end as exporter
from stored
inner join names on stored.metric = names.metric
inner join known on coalesce(nullif(names.amd_name, ''), names.metric) = known.metric
