-- One row says what a model's replica served in an hour. Its counts are null where its counters are missing or frozen.
-- Over a model's replicas each token counts once: prompts, requests and output where they are decoded, and the cache
-- where they are prefilled. Skipped without engine_hour.
with described as (
    select
        owned_engine.*,
        coalesce(engine_tokens.prefills, false) as prefills,
        bool_or(coalesce(engine_tokens.prefills, false)) over (partition by host_model) as is_split,
        still_hour.replica is not null as is_frozen,
        owned_engine.input_tokens + owned_engine.output_tokens is not null and not is_frozen
        and (owned_engine.role is distinct from 'prefill' or engine_tokens.prefills or owned_engine.input_tokens = 0)
            as has_counts,
        coalesce(owned_engine.running_hours, owned_engine.seen_hours, 0) as replica_hours,
        bool_or(engine_tokens.replica is not null) over (partition by host_model) as has_counters,
        bool_or(owned_engine.engine is not null) over (partition by model, replica) and engine_tokens.replica is null
            as has_only_gauges
    from owned_engine
    left join engine_tokens using (model, replica)
    left join still_hour using (model, replica, hour_ms)
),

classes as (
    select distinct
        cluster,
        node,
        node_class
    from held_price
),

-- The other nodes of one engine show gauges, and leave the counting to the first.
replicas as (
    select
        *,
        -- Up to ten minutes may pass between a pod's last scrape and its end.
        case
            when has_counts is not true then 0
            when replica_hours - seen_hours <= 1 / 6 then 1
            else seen_hours / replica_hours
        end as own_share
    from described
    where not (has_only_gauges and has_counters) and replica_hours > 0
),

masked as (
    select
        replicas.*,
        -- Prefill and decode serve each request together, so neither says anything without the other.
        if(is_split, floor(min(own_share) over (partition by host_model, hour_ms)), own_share) as counted_share,
        counted_share > 0 as is_counted,
        if(is_counted, struct_pack(
            requests := if(prefills, 0, requests),
            input_tokens := if(prefills, 0, input_tokens),
            cached_tokens := if(is_split and not prefills, 0, cached_tokens),
            output_tokens := if(prefills, 0, output_tokens)
        ), null) as counts
    from replicas
)

select
    run_day.day,
    masked.hour_ms,
    masked.host_model as model,
    masked.replica,
    masked.replica_hours,
    masked.gpu_hours,
    masked.prefills,
    masked.is_split,
    masked.is_frozen,
    masked.omits_cached,
    masked.counts.requests,
    masked.counts.input_tokens,
    masked.counts.cached_tokens,
    masked.counts.output_tokens,
    masked.mean_running,
    masked.mean_waiting,
    masked.kv_cache_use,
    masked.busy_share,
    masked.prefill_seconds,
    masked.decode_seconds,
    masked.prefilled_tokens,
    masked.decoded_tokens,
    masked.gpu_prefill_seconds,
    masked.gpu_decode_seconds,
    masked.gpu_mixed_seconds,
    masked.busy_seconds,
    masked.busy_samples,
    concat_ws(' ', classes.node_class, round(masked.gpu_hours / masked.replica_hours, 2)) as hardware,
    masked.counted_share,
    masked.own_share as seen_share,
    masked.is_counted and masked.is_steady as is_steady,
    -- A request often waits for a moment, between two steps of the engine.
    if(coalesce(target_ttft_ms, target_tpot_ms) is null, masked.queued_share <= 0.05, hour_latency.meets_target)
        as kept_up
from masked
cross join run_day
inner join model_entry on masked.host_model = model_entry.model
left join classes using (cluster, node)
left join hour_latency
    on
        masked.host_model = hour_latency.model and masked.replica = hour_latency.replica
        and masked.hour_ms = hour_latency.hour_ms
