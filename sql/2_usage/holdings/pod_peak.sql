-- The busiest measured container-hour, and for GPUs what was held. One row per pod identity and resource.
with peaks as (
    select
        cluster,
        pod_key,
        resource,
        max(used_hours / measured_hours) as peak_share
    from claim
    where measured_hours >= hours / 2
    group by all
),

-- Only whole cards can be swapped for a slice or for fewer cards.
cards as (
    select
        gpu_container.pod_key,
        max(round(gpu_container.card_hours / ms_to_hours(nullif(ended_ms - started_ms, 0)), 2)) as most_cards,
        min(round(gpu_container.card_hours / ms_to_hours(nullif(ended_ms - started_ms, 0)), 2)) as least_cards,
        bool_and(not gpu_container.is_time_sliced and node_sharing.cards_per_gpu = 1) as is_whole,
        bool_and(regexp_matches(node_sharing.card_model, '\b(A100|H100|H200|B200)\b')) as has_mig,
        min(try_cast(regexp_extract(node_sharing.card_model, '(\d+) ?GB', 1) as integer)) as card_gib
    from gpu_container
    inner join node_sharing using (cluster, node, hour_ms)
    group by gpu_container.pod_key
)

select
    peaks.*,
    cards.* exclude (pod_key)
from peaks
left join cards on peaks.pod_key = cards.pod_key and peaks.resource = 'gpu'
