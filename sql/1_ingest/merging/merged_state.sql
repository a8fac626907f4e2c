-- Streamed: One row is a stretch within an hour in which a series of states kept its value. An hour of a metric comes
-- from the new fetch, unless that has fewer samples.
with both_fetches as (
    select distinct
        * replace (masked_labels(labels) as labels),
        true as is_fresh
    from fetched_state
    union all by name
    select
        *,
        false as is_fresh
    from held_state
),

sized as (
    select
        *,
        sum(samples) over (partition by metric, hour_of(first_ms), is_fresh) as all_samples
    from both_fetches
)

select * from sized
qualify is_fresh = arg_max(is_fresh, (all_samples, is_fresh)) over (partition by metric, hour_of(first_ms))
