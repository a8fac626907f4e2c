-- The most that may have been held of a node's GPUs in ways that we cannot size, and why.
-- One row per node and such hour.
with shares as (
    select
        cluster,
        node,
        hour_ms,
        ms_to_hours(least(sum(ended_ms - started_ms), max(ended_ms) - min(started_ms))) as share,
        format(
            '{} asked for {}. {}',
            if(source = 'slurm', 'Jobs', 'Pods'), resource, resource_cure(written_resource(resource))
        ) as reason
    from unknown_request
    group by all
    union all
    select
        cluster,
        node,
        hour_ms,
        ms_to_hours(least(sum(ended_ms - started_ms), max(ended_ms) - min(started_ms))) as share,
        'Jobs ran on it of which Slurm may not have recorded the GPUs. Another finding says why.' as reason
    from untracked_job
    group by cluster, node, hour_ms
),

holders as (
    select
        cluster,
        node,
        hour_ms,
        shares.share * node_sharing.gpus as card_hours,
        shares.reason
    from shares
    inner join node_sharing using (cluster, node, hour_ms)
    union all
    select
        cluster,
        node,
        hour_ms,
        unit_hours as card_hours,
        reason
    from held_slice
    where cards is null
    union all by name
    select * from unsized_fraction
    union all by name
    select * from unsized_claim
    union all by name
    select * from unexplained_card
)

select
    cluster,
    node,
    'gpu' as resource,
    hour_ms,
    exact_sum(holders.card_hours) as card_hours,
    list_distinct(list(holders.reason)) as reasons
from holders
group by cluster, node, hour_ms
