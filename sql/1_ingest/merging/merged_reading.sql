-- Streamed: One row is a name's reading to store, of an hour if it is from a query, and else of the whole day.
-- An hour or a day comes from the new fetch, unless that saw less of it. So a source that has lost it erases nothing.
with both_fetches as (
    select
        * replace (masked(name) as name),
        true as is_fresh
    from fetched_reading
    -- Once the service has another unit, the same old file would be stored as if it were in that one.
    anti join held_reading on lower(fetched_reading.unit) <> lower(held_reading.unit)
    union all by name
    select
        *,
        false as is_fresh
    from held_reading
),

best as (
    select * from both_fetches
    qualify is_fresh = arg_max(is_fresh, (minutes, is_fresh)) over (partition by hour)
),

-- A meter may have changed between files and a query.
weighed as (
    select
        *,
        if(hour is null, 24, count(distinct hour) over ()) as hours_seen
    from best
)

select * from weighed
qualify (hour is null) = arg_max(hour is null, (hours_seen, is_fresh)) over ()
