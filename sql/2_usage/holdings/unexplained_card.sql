-- Cards that an exporter shows in use by a holder of whom we know no request or claim.
-- One row per node, hour, device and reason. Skipped without unexplained_series.
with running as (
    select
        unexplained_series.series_id,
        container.hour_ms,
        min(container.started_ms) as started_ms,
        max(container.ended_ms) as ended_ms
    from unexplained_series
    inner join container using (cluster, node, namespace, pod)
    group by all
)

select
    cluster,
    node,
    hour_ms,
    ms_to_hours(sum(overlap_ms(from_ms, to_ms, started_ms, ended_ms))) * fraction as card_hours,
    'An exporter named pods on its cards, and no request or claim of theirs is known. Export '
    || 'kube_pod_container_resource_requests and kube_pod_resourceclaim_info, or name the resource in the class''s '
    || '`gpu_resources`.' as reason
from activity_span
inner join running using (series_id, hour_ms)
inner join unexplained_series using (series_id)
group by cluster, node, hour_ms, device_id, fraction
having card_hours > 0
union all
select
    cluster,
    node,
    hour_ms,
    -- Where no claim is ever named, any other card may be held too.
    if(claim_node.names_claims, ms_to_hours(sum(to_ms - from_ms)) * fraction, node_sharing.gpus) as card_hours,
    'Cards were busy without a request or a named DRA claim. Run dcgm-exporter with `KUBERNETES_ENABLE_DRA=true`.'
        as reason
from activity_span
inner join unexplained_series using (series_id)
inner join claim_node using (cluster, node)
inner join node_sharing using (cluster, node, hour_ms)
-- Listed claims already say when a card may have been held.
anti join pod_claim using (cluster, node, hour_ms)
where unexplained_series.pod is null
group by cluster, node, hour_ms, device_id, fraction, claim_node.names_claims, node_sharing.gpus
having sum(if(activity_ppm > 10000, to_ms - from_ms, 0)) > 300000
