-- Large: One row is a stretch of time within an hour in which a device's card drew the same power. That comes from the
-- steps of the energy counter, else from readings of power.
with instants as (
    select
        device_id,
        at_ms,
        bool_and(kind = 'joules') as is_counter,
        max(reading) as reading,
        max(series_id) as series_id
    from gpu_reading
    where kind in ('joules', 'watts') and is_possible
    group by device_id, at_ms
),

steps as (
    select
        *,
        lead(at_ms) over device as next_ms,
        lead(if(is_counter, reading, null)) over device as next_joules
    from instants
    window device as (partition by device_id order by at_ms)
),

-- A counter that falls has restarted from zero, if a card could have drawn that much since. Else it is a stray
-- dip, and the step is dropped. The extra minute allows for readings that the exporter served from its cache.
spans as (
    select
        steps.series_id,
        steps.at_ms,
        if(is_counter, next_ms, least(next_ms, at_ms + reading_life.life_ms)) as until_ms,
        if(
            is_counter,
            if(next_joules >= reading, next_joules - reading, next_joules) * 1e6 / (next_ms - at_ms),
            reading * 1000
        ) as milliwatts
    from steps
    left join reading_life on steps.series_id = reading_life.series_id
    where
        if(
            is_counter,
            milliwatts * (next_ms - at_ms) <= 3e6 * (next_ms - at_ms + 60000)
            -- After a restart within a gap, what was drawn before it is unknown.
            and (next_joules >= reading or next_ms - at_ms <= 600000),
            reading_life.life_ms is not null
        )
),

by_hour as (
    select
        *,
        unnest(range(hour_of(at_ms), until_ms, 3600000)) as hour_ms
    from spans
)

select
    series_id,
    hour_ms,
    greatest(at_ms, hour_ms) as from_ms,
    least(until_ms, hour_ms + 3600000) as to_ms,
    cast(milliwatts as bigint) as milliwatts
from by_hour
semi join day_hour using (hour_ms)
