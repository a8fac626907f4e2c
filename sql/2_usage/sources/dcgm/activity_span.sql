-- Large: One row is a stretch of time within an hour in which a device was equally busy. Copies of a series merge into
-- one timeline for the device. Activity is in millionths, so that its sums are exact.
with engine as (
    select
        card_id,
        device_id,
        at_ms,
        max(reading) as reading,
        max(series_id) as series_id
    from gpu_reading
    where kind = 'engine' and is_possible
    group by card_id, device_id, at_ms
),

engine_cover as (
    select
        engine.device_id,
        engine.at_ms,
        engine.at_ms + reading_life.life_ms as until_ms
    from engine
    inner join reading_life on engine.series_id = reading_life.series_id
    where engine.device_id in (
        select gpu_series_hour.device_id from gpu_series_hour
        where kind = 'utilisation'
    )
),

-- GPU_UTIL counts only while no reading of engine activity lasts.
stand_in as (
    select
        gpu_reading.card_id,
        gpu_reading.device_id,
        gpu_reading.at_ms,
        max(gpu_reading.reading) as reading,
        max(gpu_reading.series_id) as series_id
    from gpu_reading
    asof left join engine_cover
        on gpu_reading.device_id = engine_cover.device_id and gpu_reading.at_ms >= engine_cover.at_ms
    where
        gpu_reading.kind = 'utilisation' and gpu_reading.is_possible
        and gpu_reading.at_ms >= coalesce(engine_cover.until_ms, 0)
    group by gpu_reading.card_id, gpu_reading.device_id, gpu_reading.at_ms
),

timeline as (
    select * from engine
    union all
    select * from stand_in
),

spans as (
    select
        timeline.card_id,
        timeline.series_id,
        timeline.at_ms,
        least(
            lead(timeline.at_ms) over (partition by timeline.device_id order by timeline.at_ms),
            timeline.at_ms + reading_life.life_ms
        ) as until_ms,
        cast(least(timeline.reading, 1) * 1e6 as integer) as activity_ppm
    from timeline
    inner join reading_life on timeline.series_id = reading_life.series_id
),

by_hour as (
    select
        *,
        unnest(range(hour_of(at_ms), until_ms, 3600000)) as hour_ms
    from spans
    anti join unreliable_window
        on spans.card_id = unreliable_window.card_id and window_of(spans.at_ms) = unreliable_window.window_ms
)

select
    series_id,
    hour_ms,
    greatest(at_ms, hour_ms) as from_ms,
    least(until_ms, hour_ms + 3600000) as to_ms,
    activity_ppm,
    at_ms < hour_ms as is_carried_over
from by_hour
semi join day_hour using (hour_ms)
