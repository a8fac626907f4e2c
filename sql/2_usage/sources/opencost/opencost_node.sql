-- Streamed: One row is a node that /assets lists in an hour. Fills listed_node. Skipped without stored_asset.
select
    cluster,
    lower(name) as node,
    epoch_ms(hour) as hour_ms,
    seen_share(minutes * 60000) = 1 as is_seen_throughout,
    minutes is null as lacks_minutes,
    cast(least(greatest(minutes, 0), 60) * 60000 as bigint) as listed_ms,
    labels,
    gpu_count,
    cpu_cores,
    ram_bytes
from stored_asset
semi join day_hour on epoch_ms(stored_asset.hour) = day_hour.hour_ms
where kind = 'Node'
