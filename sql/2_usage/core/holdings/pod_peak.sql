-- One row gives a pod identity's busiest measured container-hour for a resource. For GPUs it also says what was held.
with peaks as (
    select
        cluster,
        pod_key,
        resource,
        max(used_hours / measured_hours) filter (where measured_hours >= hours / 2) as peak_share
    from container_holding
    group by all
),

-- Only whole cards can be swapped for a slice or for fewer cards.
cards as (
    select
        gpu_container.pod_key,
        max(round(gpu_container.card_hours / ms_to_hours(nullif(ended_ms - started_ms, 0)), 2)) as most_cards,
        min(round(gpu_container.card_hours / ms_to_hours(nullif(ended_ms - started_ms, 0)), 2)) as least_cards,
        -- A node that offers more cards than it has shares them in a way that we cannot see.
        bool_and(
            gpu_container.readings <> 'pooled' and node_sharing.cards_per_gpu = 1
            and coalesce(node_sharing.other_cards < node_sharing.gpus, true)
        ) as is_whole,
        bool_and(regexp_matches(node_sharing.card_model, '\b(A100|H100|H200|B200)\b')) as has_mig,
        min(named_gb(node_sharing.card_model)) as card_gib
    from gpu_container
    inner join node_sharing using (cluster, node, hour_ms)
    group by gpu_container.pod_key
)

-- A pod whose card may have been busy unseen has no known peak, and gets no advice on its size.
select
    peaks.* replace (if(unreliable_pod.pod_key is null, peaks.peak_share, 1) as peak_share),
    cards.* exclude (pod_key)
from peaks
left join unreliable_pod on peaks.pod_key = unreliable_pod.pod_key and peaks.resource = unreliable_pod.resource
left join cards on peaks.pod_key = cards.pod_key and peaks.resource = 'gpu'
where peaks.peak_share is not null or unreliable_pod.pod_key is not null
