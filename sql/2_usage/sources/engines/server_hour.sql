-- One row says what an engine's server did in an hour, over all its ranks. What it has no series for is null.
-- `replica` names its pod or job, or else the server itself.
with kinds as (
    select
        server_id,
        hour_ms,
        kind,
        sum(rise) as rise,
        max(reading) as reading,
        max(seen_hours) as seen_hours,
        bool_or(has_restarted) as has_restarted,
        bool_or(is_spread) as is_spread
    from counter_hour
    inner join engine_counter using (counter_id)
    where kind is not null and not is_histogram(kind)
    group by all
),

counted as (
    select
        server_id,
        hour_ms,
        map(list(kind), list(rise)) as rises,
        min(seen_hours) filter (where kind in ('input_tokens', 'uncached_tokens', 'output_tokens')) as seen_hours,
        bool_or(kind = 'output_tokens' and reading > 0) as has_written,
        bool_or(has_restarted) as has_restarted,
        bool_or(is_spread) as is_spread
    from kinds
    group by all
),

ranks as (
    select
        server_id,
        rank_id,
        hour_ms,
        kind,
        sum(len(readings)) as samples,
        exact_sum(least(list_sum(readings), 1e12)) / samples as mean,
        sum(len(list_filter(readings, lambda reading: reading > 0))) as above_zero
    from engine_chunk
    semi join day_hour using (hour_ms)
    where is_gauge(kind)
    group by server_id, rank_id, hour_ms, kind
),

gauged as (
    select
        server_id,
        hour_ms,
        exact_sum(if(kind = 'running', mean, null)) as mean_running,
        exact_sum(if(kind = 'waiting', mean, null)) as mean_waiting,
        avg(exact(if(kind = 'kv_cache', mean, null))) as kv_cache_use,
        max(if(kind = 'waiting', above_zero / samples, null)) as queued_share,
        max(if(kind = 'running', above_zero / samples, null)) as busy_share,
        exact_sum(if(kind = 'running', above_zero / samples, null)) as busy_ranks,
        sum(if(kind = 'running', above_zero, null)) as busy_samples
    from ranks
    group by all
),

servers as (
    select
        server_id,
        cluster,
        engine,
        model,
        served_name,
        concat_ws('/', cluster, namespace, coalesce(pod, job_id, cast(server_id as varchar))) as own_name,
        max(role) as role
    from engine_series
    group by all
)

select
    server_id,
    hour_ms,
    servers.* exclude (server_id, own_name),
    gauged.* exclude (server_id, hour_ms),
    counted.* exclude (server_id, hour_ms, rises),
    if(engine_holder.pod is null, own_name, replica_name(engine_holder)) as replica,
    rises['requests'] as requests,
    -- SGLang has no series for its cache until the first hit.
    coalesce(rises['cached_tokens'], if(engine = 'sglang', 0, null)) as cached_tokens,
    coalesce(rises['input_tokens'], rises['uncached_tokens'] + coalesce(cached_tokens, 0)) as input_tokens,
    rises['uncached_tokens'] is not null and cached_tokens is null as omits_cached,
    rises['output_tokens'] as output_tokens,
    rises['prefill_seconds'] as prefill_seconds,
    rises['decode_seconds'] as decode_seconds,
    -- These are the tokens of the requests that the two sums of seconds cover.
    rises['prefilled_tokens'] as prefilled_tokens,
    rises['decoded_tokens'] as decoded_tokens,
    rises['gpu_prefill_seconds'] as gpu_prefill_seconds,
    rises['gpu_decode_seconds'] as gpu_decode_seconds,
    rises['gpu_mixed_seconds'] as gpu_mixed_seconds
from counted
full join gauged using (server_id, hour_ms)
inner join servers using (server_id)
left join engine_holder using (server_id, hour_ms)
