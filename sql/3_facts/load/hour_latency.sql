-- One row gives the latency of a replica in an hour, or without a replica that of the whole model.
-- The 95th percentile is interpolated within its bucket. A target between two buckets is judged by the lower, which is
-- all that they prove. Under 20 requests, 95 % of them means nothing. Skipped without engine_bucket.
with buckets as (
    select
        owned_engine.host_model as model,
        engine_bucket.replica,
        engine_bucket.hour_ms,
        engine_bucket.kind,
        engine_bucket.bucket_seconds,
        sum(engine_bucket.observations) as observations,
        count(*) as histograms
    from engine_bucket
    inner join owned_engine
        on
            engine_bucket.replica = owned_engine.replica and engine_bucket.hour_ms = owned_engine.hour_ms
            and if(owned_engine.is_selected, owned_engine.model, null) is not distinct from engine_bucket.model
    group by
        owned_engine.host_model, engine_bucket.hour_ms, engine_bucket.kind, engine_bucket.bucket_seconds,
        rollup (engine_bucket.replica)
),

-- Two engines can have different buckets. Only those that all have can be added.
common as (
    select * from buckets
    qualify histograms = max(histograms) over (partition by model, replica, hour_ms, kind)
),

stepped as (
    select
        common.*,
        if(kind = 'ttft', model_entry.target_ttft_ms, model_entry.target_tpot_ms) as target_ms,
        lag(bucket_seconds, 1, 0) over upwards as seconds_below,
        lag(observations, 1, 0) over upwards as observations_below,
        max(if(isinf(bucket_seconds), observations, null)) over of_histogram as total
    from common
    inner join model_entry using (model)
    window
        of_histogram as (partition by model, replica, hour_ms, kind),
        upwards as (of_histogram order by bucket_seconds)
),

histograms as (
    select
        model,
        replica,
        hour_ms,
        kind,
        total,
        1000 * arg_min(
            seconds_below + if(isinf(bucket_seconds), 0, bucket_seconds - seconds_below)
            * (0.95 * total - observations_below) / (observations - observations_below),
            bucket_seconds
        ) filter (where 20 * observations >= 19 * total) as p95_ms,
        20 * max(observations) filter (where 1000 * bucket_seconds <= target_ms + 1e-6) >= 19 * total as is_met
    from stepped
    group by model, replica, hour_ms, kind, total
),

judged as (
    select * from histograms
    qualify least(total, min(if(kind = 'ttft', total, null)) over (partition by model, replica, hour_ms)) >= 20
)

select
    run_day.day,
    model,
    judged.replica,
    judged.hour_ms,
    round(min(p95_ms) filter (where kind = 'ttft'), 3) as ttft_p95_ms,
    round(min(p95_ms) filter (where kind = 'tpot'), 3) as tpot_p95_ms,
    if(target_ttft_ms is null, if(target_tpot_ms is null, null, true), bool_and(is_met) filter (where kind = 'ttft'))
    and if(target_tpot_ms is null, true, bool_and(is_met) filter (where kind = 'tpot')) as meets_target
from judged
inner join model_entry using (model)
cross join run_day
group by run_day.day, model, judged.replica, judged.hour_ms, target_ttft_ms, target_tpot_ms
