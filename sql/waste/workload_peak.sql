-- The busiest measured container-hour of each workload, and for GPUs what it held.
-- One row per day, workload and resource.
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
    run_day.day,
    pod_owner.cluster,
    pod_owner.namespace,
    pod_owner.workload,
    pod_owner.team,
    peaks.resource,
    max(peaks.peak_share) as peak_share,
    max(cards.most_cards) as most_cards,
    min(cards.least_cards) as least_cards,
    bool_and(cards.is_whole) as is_whole,
    bool_and(cards.has_mig) as has_mig,
    min(cards.card_gib) as card_gib
from peaks
cross join run_day
inner join pod_owner on peaks.pod_key = pod_owner.pod_key
left join cards on peaks.pod_key = cards.pod_key and peaks.resource = 'gpu'
group by all
