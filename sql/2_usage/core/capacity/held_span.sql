-- Streamed: One row is a span within an hour in which a container held cards of a node.
select
    cluster,
    node,
    hour_ms,
    greatest(started_ms, hour_ms) as from_ms,
    least(ended_ms, hour_ms + 3600000) as to_ms,
    exact(card_hours / ms_to_hours(to_ms - from_ms)) as cards
from gpu_container
where to_ms > from_ms
