-- What is amiss in DCGM's readings whatever the prices. One row per code and node, or cluster.
with impossible as (
    select
        series_id,
        count(*) as samples
    from gpu_reading
    semi join day_hour using (hour_ms)
    where not is_possible
    group by series_id
),

unattributed as (
    select
        cluster,
        node,
        exact_sum(node_activity.busy_card_hours - resource_hour.held_hours) as hours
    from node_activity
    inner join resource_hour using (cluster, node, hour_ms)
    inner join node_sharing using (cluster, node, hour_ms)
    where
        -- One replica of a time-sliced card may keep all of it busy.
        resource_hour.resource = 'gpu' and resource_hour.gap is null and not node_sharing.is_time_sliced
        and least(node_activity.busy_card_hours, resource_hour.capacity) > resource_hour.held_hours + 0.25
    group by cluster, node
),

mixed_a100 as (
    select
        cluster,
        node
    from gpu_series
    where is_mig and gpu_model like '%A100%'
    group by cluster, node, card
    having count(distinct fraction) > 1
)

select distinct
    'sharing_unknown' as code,
    cluster,
    node,
    'The node is missing from /assets all day, so its GPUs were taken as whole cards.' as message
from node_sharing
where not is_known
union all by name
select
    'impossible_readings' as code,
    gpu_series.cluster,
    gpu_series.node,
    format('{} DCGM samples were NaN or out of range, and were dropped.', sum(impossible.samples)) as message
from impossible
inner join gpu_series on impossible.series_id = gpu_series.series_id
group by gpu_series.cluster, gpu_series.node
union all by name
select
    'gpu_node_unknown' as code,
    cluster,
    format(
        '{} cards are on no known node. One has the host label {}.', count(distinct card), coalesce(min(host), '(none)')
    ) as message
from gpu_series
where node is null
group by cluster
union all by name
select
    'gpu_readings_frozen' as code,
    cluster,
    node,
    format('An energy counter stood still for {} card-hours, so activity may have frozen too.', count(*)) as message
from card_energy
where is_frozen and card_hours > 0.9
group by cluster, node
union all by name
select
    'gpu_use_unattributed' as code,
    cluster,
    node,
    printf('Cards were busy for %.1f GPU-hours more than pods held. That time is counted as idle.', hours) as message,
    hours
from unattributed
union all by name
select distinct
    'mig_activity_uncertain' as code,
    cluster,
    node,
    'An A100 with mixed MIG profiles can under-report activity, so unused cost may be overstated.' as message
from mixed_a100
