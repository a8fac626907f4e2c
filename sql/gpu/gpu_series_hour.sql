-- The hours of DCGM series that may be used, without their samples. One row per series and hour.
with offered as (
    select distinct
        gpu_series.series_id,
        gpu_series.kind,
        gpu_series.card_id,
        gpu_series.device_id,
        gpu_series.is_mig,
        series_hour.hour_ms
    from series_hour
    inner join gpu_series on series_hour.series_id = gpu_series.series_id
)

select
    series_id,
    kind,
    device_id,
    hour_ms
from offered
qualify
    -- Older exporters add a row for a partitioned card, and GPU_UTIL means nothing under MIG.
    is_mig = bool_or(is_mig) over (partition by card_id, hour_ms)
    and not (is_mig and kind = 'utilisation')
    -- The counter loses nothing between scrapes, so power only stands in for it.
    and not (kind = 'watts' and bool_or(kind = 'joules') over (partition by device_id, hour_ms))
