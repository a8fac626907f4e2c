-- Nodes that have more cards than their class, so that no price of theirs can be trusted. One row per code and node.
select
    if(is_gpu, 'resource_not_priced', 'device_unknown') as code,
    cluster,
    node,
    if(is_gpu, 'gpu', null) as resource,
    format(
        'Its class has no GPUs, and {} {}. Give it a class with `gpus`{}.',
        if(is_gpu, 'the node has', 'pods asked for'),
        coalesce(string_agg(gpu_sign.resource, ', ' order by gpu_sign.resource), 'cards, by labels or exporter'),
        coalesce(
            ', or if that is no GPU, give its class `gpu_resources: {'
            || string_agg(gpu_sign.resource || ': 0', ', ' order by gpu_sign.resource) || '}`',
            ''
        )
    ) as message
from gpu_sign
where is_registered and (is_gpu or is_held)
group by cluster, node, is_gpu
union all
select
    'resource_not_priced' as code,
    cluster,
    node,
    'gpu' as resource,
    printf(
        'The node has %g cards, and its class %d. Give it its right class, or mend the class''s `gpus` and prices.',
        round(min(other_cards), 2), gpus
    ) as message
from node_sharing
group by cluster, node, gpus
-- Only a whole day counts, as an hour in which cards are replaced or partitioned anew shows too many.
having bool_and(coalesce(other_cards > gpus, false))
