-- Cards that an exporter shows in use by a holder of whom we know no request or claim. One row per node, hour and device.
with strangers as (
    select gpu_series.* from gpu_series
    anti join held_device using (cluster, namespace, pod)
    anti join gpu_container using (cluster, namespace, pod)
    anti join pod_claim using (cluster, namespace, pod)
    where gpu_series.pod is not null and gpu_series.dra_claim is null
),

running as (
    select
        strangers.series_id,
        container.hour_ms,
        min(container.started_ms) as started_ms,
        max(container.ended_ms) as ended_ms
    from strangers
    inner join container using (cluster, node, namespace, pod)
    -- A pod that Slurm's jobs replace has no container.
    where container.container is not null
    group by all
),

nameless as (
    select gpu_series.* from gpu_series
    semi join claim_node using (cluster, node)
    anti join held_device using (cluster, node)
    where gpu_series.pod is null and gpu_series.dra_claim is null
),

-- Where pods' claims are listed, they already say when a card may have been held.
explained as (
    select
        cluster,
        node,
        hour_ms
    from pod_claim
)

select
    strangers.cluster,
    strangers.node,
    hour_ms,
    ms_to_hours(sum(overlap_ms(from_ms, to_ms, started_ms, ended_ms))) * strangers.fraction as card_hours,
    'An exporter named pods on its cards, and no request or claim of theirs is known. Export '
    || 'kube_pod_container_resource_requests and kube_pod_resourceclaim_info, or name the resource in the class''s '
    || '`gpu_resources`.' as reason
from activity_span
inner join running using (series_id, hour_ms)
inner join strangers using (series_id)
group by strangers.cluster, strangers.node, hour_ms, strangers.device_id, strangers.fraction
having card_hours > 0
union all
select
    cluster,
    node,
    hour_ms,
    -- Where no claim is ever named, any other card may be held too.
    if(claim_node.names_claims, ms_to_hours(sum(to_ms - from_ms)) * nameless.fraction, node_sharing.gpus) as card_hours,
    'Cards were busy without a request or a named DRA claim. Run dcgm-exporter with `KUBERNETES_ENABLE_DRA=true`.'
        as reason
from activity_span
inner join nameless using (series_id)
inner join claim_node using (cluster, node)
inner join node_sharing using (cluster, node, hour_ms)
anti join explained using (cluster, node, hour_ms)
group by cluster, node, hour_ms, nameless.device_id, nameless.fraction, claim_node.names_claims, node_sharing.gpus
having sum(if(activity_ppm > 10000, to_ms - from_ms, 0)) > 300000
