-- The DCGM series that name a container, with the time in which OpenCost saw it run. Labels outlive their pods.
-- One row per container, hour and series. On a time-sliced card the label names one holder of many, and is ignored.
select
    gpu_container.container_id,
    gpu_container.hour_ms,
    gpu_container.started_ms,
    gpu_container.ended_ms,
    gpu_series.series_id,
    gpu_series.device_id,
    gpu_series.fraction
from gpu_container
inner join gpu_series using (cluster, namespace, pod)
where
    not gpu_container.is_time_sliced
    and coalesce(gpu_series.container = gpu_container.container, true)
    and coalesce(gpu_series.node = gpu_container.node, true)
