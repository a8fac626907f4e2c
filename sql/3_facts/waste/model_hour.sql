-- One row sets the GPUs that a model's workload held in an hour beside the model's traffic.
with held as (
    select
        held_price.day,
        pod_gpu_hour.hour_ms,
        pod_owner.model,
        pod_owner.team,
        pod_owner.cluster,
        pod_owner.namespace,
        pod_owner.workload,
        as_quantity(sum(pod_gpu_hour.hours)) as gpu_hours,
        as_quantity(sum(pod_gpu_hour.used_hours)) as used_hours,
        sum(as_money(cast(pod_gpu_hour.hours as double) * coalesce(pod_rate.rate, held_price.unit_price))) as cost
    from pod_gpu_hour
    inner join held_price using (cluster, node, resource)
    inner join pod_owner using (pod_key)
    left join pod_rate using (pod_key, node_class, resource)
    where pod_owner.model is not null
    group by all
),

bypassed as (
    select model from engine_balance
    where has_surplus
)

select
    held.*,
    cast(coalesce(traffic.requests, 0) as bigint) as requests,
    -- Busy cards, or an engine that served more than was logged, show traffic that the gateways did not see.
    bypassed.model is not null
    or (traffic.requests is null and held.used_hours >= held.gpu_hours / 10) as has_unseen_traffic
from held
left join hour_traffic as traffic using (model, hour_ms)
left join bypassed using (model)
