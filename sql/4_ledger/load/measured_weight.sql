-- One row estimates what an output token costs a model's engines, in uncached input tokens, by the best method that the
-- month has evidence for. Skipped without replica_load.
with counted as (
    select
        *,
        input_tokens - coalesce(cached_tokens, 0) as uncached_tokens
    from replica_cost
    where counted_share > 0
),

methods as (
    select
        model,
        1 as preference,
        'gpu_time' as method,
        exact_sum(gpu_decode_seconds) / nullif(sum(output_tokens), 0) as per_output,
        exact_sum(gpu_prefill_seconds) / nullif(sum(uncached_tokens), 0) as per_input
    from counted
    where coalesce(gpu_prefill_seconds, gpu_decode_seconds) is not null
    group by model
    -- A batch that does both cannot be divided.
    having
        exact_sum(gpu_prefill_seconds) + exact_sum(gpu_decode_seconds)
        >= greatest(60, 10 * exact_sum(gpu_mixed_seconds))
    union all
    select
        model,
        2 as preference,
        'pod_cost' as method,
        exact_sum(if(prefills, 0, cost * counted_share)) / nullif(sum(output_tokens), 0) as per_output,
        exact_sum(if(prefills, cost * counted_share, 0))
        / nullif(sum(input_tokens) - coalesce(sum(cached_tokens), 0), 0) as per_input
    from counted
    where is_split
    group by model
    union all
    -- Summed times count a batch of N decoding requests N times, so they are divided by the mean batch.
    select
        model,
        3 as preference,
        'request_times' as method,
        exact_sum(decode_seconds) / nullif(sum(coalesce(decoded_tokens, output_tokens)), 0)
        / greatest(exact_sum(prefill_seconds + decode_seconds) / exact_sum(busy_seconds), 1) as per_output,
        exact_sum(prefill_seconds) / nullif(sum(coalesce(prefilled_tokens, uncached_tokens)), 0) as per_input
    from counted
    where not is_split and prefill_seconds + decode_seconds + busy_seconds is not null
    group by model
    -- The busy time is only sampled.
    having sum(busy_samples) >= 20 or exact_sum(busy_seconds) >= 600
)

select
    model,
    method,
    round(per_output / per_input, 6) as output_weight
from methods
where per_output > 0 and per_input > 0 and per_output / per_input between 0.001 and 100000
qualify preference = min(preference) over (partition by model)
