-- One row sums a model's replicas in an hour. `load` is in replicas: each at its shown capacity, by whichever of all
-- tokens, uncached input and output needs most. Skipped without replica_load.
with hours as (
    select
        model,
        replica_cost.hour_ms,
        exact_sum(replica_cost.replica_hours) as replicas,
        sum(replica_cost.requests) as counted_requests,
        count(replica_cost.requests) = count(replica_cost.input_tokens) as has_requests,
        sum(replica_cost.input_tokens) as input_tokens,
        sum(replica_cost.cached_tokens) as all_cached,
        sum(replica_cost.output_tokens) as output_tokens,
        exact_sum(mean_running) as mean_running,
        exact_sum(mean_waiting) as mean_waiting,
        avg(exact(kv_cache_use)) as kv_cache_use,
        max(busy_share) as busy_share,
        bool_and(kept_up) as kept_up,
        if(min(counted_share) = 1, 1, exact_sum(share * counted_share)) as counted_share,
        exact_sum(own_gpu_hours) as own_gpu_hours,
        bool_or(omits_cached) as omits_cached,
        bool_and(shown.tokens is not null and replica_cost.counted_share = 1 and is_steady) as is_sized,
        avg(shown.tokens) as most_tokens,
        avg(shown.input_tokens - coalesce(shown.cached_tokens, 0)) as most_uncached,
        avg(shown.output_tokens) as most_output
    from replica_cost
    left join shown_capacity as shown using (model, hardware)
    group by model, replica_cost.hour_ms
)

select
    model,
    hour_ms,
    replicas,
    input_tokens,
    output_tokens,
    mean_running,
    mean_waiting,
    kv_cache_use,
    busy_share,
    kept_up,
    counted_share,
    own_gpu_hours,
    omits_cached,
    if(has_requests, counted_requests, null) as requests,
    if(all_cached > input_tokens, input_tokens, all_cached) as cached_tokens,
    if(is_sized, greatest(
        (input_tokens + output_tokens) / most_tokens,
        (input_tokens - coalesce(all_cached, 0)) / nullif(most_uncached, 0),
        output_tokens / nullif(most_output, 0)
    ), null) as load
from hours
