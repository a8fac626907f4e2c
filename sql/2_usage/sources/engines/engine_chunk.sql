-- One row holds some samples of an engine's counter or gauge within an hour. No two rows of one overlap.
-- Where two scrapes cover the same time only one is kept. Mixed, a sample that was a moment late would look like a
-- restart.
with sound as (
    select
        engine_series.counter_id,
        engine_series.series_id,
        engine_series.server_id,
        engine_series.rank_id,
        engine_series.kind,
        series_hour.hour_ms,
        list_transform(series_hour.readings, lambda reading: reading between 0 and 1e18) as is_sound,
        list_where(series_hour.times_ms, is_sound) as times,
        list_where(series_hour.readings, is_sound) as amounts
    from series_hour
    inner join engine_series on series_hour.series_id = engine_series.series_id
),

covered as (
    select
        * exclude (is_sound),
        max(times[-1]) over (
            partition by counter_id, hour_ms order by times[1] asc, amounts[-1] desc, series_id asc, times[-1] desc
            rows between unbounded preceding and 1 preceding
        ) as covered_ms
    from sound
),

kept as (
    select
        *,
        case when covered_ms is not null then list_transform(times, lambda at_ms: at_ms > covered_ms + 5000) end
            as is_later
    from covered
)

select
    counter_id,
    server_id,
    rank_id,
    kind,
    hour_ms,
    if(is_later is null, times, list_where(times, is_later)) as times_ms,
    if(is_later is null, amounts, list_where(amounts, is_later)) as readings
from kept
where len(times_ms) > 0
