-- The GPUs that a model's pods held in each hour, beside its traffic. One row per day, hour, model and workload.
with held as (
    select
        node_price.day,
        claim.hour_ms,
        pod_owner.model,
        pod_owner.team,
        pod_owner.cluster,
        pod_owner.namespace,
        pod_owner.workload,
        as_quantity(exact_sum(claim.hours * resource_hour.scale)) as gpu_hours,
        sum(as_money(claim.hours * resource_hour.scale * node_price.unit_price)) as cost
    from claim
    inner join resource_hour using (cluster, node, resource, hour_ms)
    inner join node_price using (cluster, node, resource)
    inner join pod_owner on claim.pod_key = pod_owner.pod_key
    where claim.resource = 'gpu' and pod_owner.model is not null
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
