-- The GPUs that a model's pods held in each hour, beside its traffic. One row per day, hour, model and workload.
with held as (
    select
        node_price.day,
        pod_gpu_hour.hour_ms,
        pod_owner.model,
        pod_owner.team,
        pod_owner.cluster,
        pod_owner.namespace,
        pod_owner.workload,
        as_quantity(sum(pod_gpu_hour.hours)) as gpu_hours,
        sum(as_money(cast(pod_gpu_hour.hours as double) * node_price.unit_price)) as cost
    from pod_gpu_hour
    inner join node_price using (cluster, node, resource)
    inner join pod_owner on pod_gpu_hour.pod_key = pod_owner.pod_key
    where pod_owner.model is not null
    group by all
),

traffic as (
    select
        model_entry.host_model as model,
        counted_request.hour_ms,
        sum(counted_request.requests) as requests
    from counted_request
    inner join model_entry on counted_request.model = model_entry.model
    group by all
)

select
    held.*,
    cast(coalesce(traffic.requests, 0) as bigint) as requests
from held
left join traffic using (model, hour_ms)
