-- Gaps and doubts in what DCGM reported.
with gpu_held as (
    select
        cluster,
        node,
        exact_sum(hours) as hours,
        exact_sum(unmeasured_hours) as unmeasured_hours,
        exact_sum(priced(unused_hours, unit_price)) as unused_cost,
        exact_sum(priced(unmeasured_hours, unit_price)) as unmeasured_cost,
        exact_sum(cost) as cost
    from holding
    where resource = 'gpu'
    group by cluster, node
),

impossible as (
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

unlabelled as (
    select * from node_sharing
    where not is_known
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

select
    'gpu_unmeasured' as code,
    cluster || '/' || node as subject,
    printf(
        '%.1f of %.1f held GPU-hours have no readings. They are charged, and count as neither used nor unused.',
        unmeasured_hours,
        hours
    ) as message,
    unmeasured_cost as amount
from gpu_held
-- A pod's first seconds always pass before its first scrape.
where unmeasured_hours > greatest(0.05, 0.005 * hours)
union all
select
    'sharing_unknown' as code,
    cluster || '/' || node as subject,
    'The node is missing from /assets all day, so its GPUs were taken as whole cards.' as message,
    cost as amount
from gpu_held
semi join unlabelled using (cluster, node)
union all
select
    'impossible_readings' as code,
    concat_ws('/', gpu_series.cluster, gpu_series.node) as subject,
    format('{} DCGM samples were NaN or out of range, and were dropped.', sum(impossible.samples)) as message,
    null as amount
from impossible
inner join gpu_series on impossible.series_id = gpu_series.series_id
group by gpu_series.cluster, gpu_series.node
union all
select
    'gpu_node_unknown' as code,
    cluster as subject,
    format(
        '{} cards are on no known node. One has the host label {}.', count(distinct card), coalesce(min(host), '(none)')
    ) as message,
    null as amount
from gpu_series
where node is null
group by cluster
union all
select
    'gpu_readings_frozen' as code,
    concat_ws('/', cluster, node) as subject,
    format('An energy counter stood still for {} card-hours, so activity may have frozen too.', count(*)) as message,
    null as amount
from card_energy
where is_frozen and card_hours > 0.9
group by cluster, node
union all
select
    'gpu_use_unattributed' as code,
    cluster || '/' || node as subject,
    printf(
        'Cards were busy for %.1f GPU-hours more than pods held. That time is counted as idle.', unattributed.hours
    ) as message,
    unattributed.hours * node_price.unit_price as amount
from unattributed
inner join node_price using (cluster, node)
where node_price.resource = 'gpu'
union all
select
    'mig_activity_uncertain' as code,
    cluster || '/' || node as subject,
    'An A100 with mixed MIG profiles can under-report activity, so unused cost may be overstated.' as message,
    unused_cost as amount
from gpu_held
semi join mixed_a100 using (cluster, node)
