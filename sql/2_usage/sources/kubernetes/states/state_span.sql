-- One row is a span in which a series of states had one value. A value lasts until the next if no more than one scrape
-- is missing between them, and otherwise for one interval. Skipped without stored_state.
with stretches as (
    select
        *,
        cast(coalesce(
            median((last_ms - first_ms) / nullif(samples - 1, 0)) over (partition by cluster, metric), 30000
        ) as bigint) as interval_ms,
        -- The copies of two scrapers overlap.
        max(last_ms) over in_time as seen_ms,
        lead(first_ms) over in_time as next_ms
    from stored_state
    window in_time as (partition by cluster, metric, labels order by first_ms, last_ms, reading)
)

select
    cluster,
    metric,
    labels,
    first_ms as from_ms,
    if(next_ms - seen_ms <= 2.5 * interval_ms, next_ms, seen_ms + interval_ms) as to_ms,
    reading
from stretches
where to_ms > from_ms
