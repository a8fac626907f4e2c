-- Each card's energy. One row per card and hour. MIG instances all repeat their card's figure, so they are averaged.
with devices as (
    select
        gpu_series.cluster,
        gpu_series.node,
        gpu_series.card,
        power_span.hour_ms,
        ms_to_hours(sum(power_span.to_ms - power_span.from_ms)) as hours,
        ms_to_hours(sum((power_span.to_ms - power_span.from_ms) * power_span.milliwatts)) / 1e6 as energy_kwh
    from power_span
    inner join gpu_series on power_span.series_id = gpu_series.series_id
    group by gpu_series.cluster, gpu_series.node, gpu_series.card, gpu_series.device_id, power_span.hour_ms
)

select
    cluster,
    node,
    card,
    hour_ms,
    exact_sum(hours) / count(*) as card_hours,
    exact_sum(energy_kwh) / count(*) as energy_kwh,
    -- Even an idle card draws power, so a counter that stands still has frozen.
    max(energy_kwh) = 0 as is_frozen
from devices
group by cluster, node, card, hour_ms
