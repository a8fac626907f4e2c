-- The nodes that /assets lists, and whether it saw them for the whole hour. One row per stored asset that is a node.
select
    cluster,
    lower(name) as node,
    epoch_ms(hour) as hour_ms,
    seen_share(minutes * 60000) = 1 as is_seen_throughout,
    labels,
    gpu_count
from stored_asset
where kind = 'Node'
