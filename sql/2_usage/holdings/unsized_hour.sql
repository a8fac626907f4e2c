-- The most that may have been held of a node's GPUs in ways that we cannot size, and why. One row per node and such hour.
with holders as (
    select
        cluster,
        node,
        hour_ms,
        least(exact_sum(running_hours), ms_to_hours(max(ended_ms) - min(started_ms)), 1) as share,
        format(
            '{} asked for {}. Give the class `gpu_resources: {{{}: CARDS}}`, the cards that one takes, or 0 if none.',
            if(source = 'slurm', 'Jobs', 'Pods'), resource, written_resource(resource)
        ) as reason
    from sized_device
    where cards_each is null and kind <> 'slice_size'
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
)

select
    cluster,
    node,
    'gpu' as resource,
    hour_ms,
    least(exact_sum(holders.share), 1) * node_sharing.gpus as card_hours,
    list(holders.reason) as reasons
from holders
inner join node_sharing using (cluster, node, hour_ms)
group by cluster, node, hour_ms, node_sharing.gpus
