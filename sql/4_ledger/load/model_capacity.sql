-- One row gives what a model's tokens would cost if each replica always served its shown capacity. The hour and the mix
-- are those of the hardware on which it spends most.
with totals as (
    select
        model,
        exact_sum(cost) as cost,
        exact_sum(replica_hours) as replica_hours,
        exact_sum(gpu_hours) as gpu_hours,
        exact_sum(shown_capacity.replica_hours * shown_capacity.tokens) as tokens,
        count(missed_tokens) = count(*) as is_limit,
        exact_sum(shown_capacity.replica_hours * shown_capacity.missed_tokens) as missed_tokens,
        arg_max(shown_capacity, (shown_capacity.cost, hardware)) as main
    from shown_capacity
    group by model
)

select
    model,
    per_million(cost, tokens) as cost_per_1m_at_capacity,
    if(is_limit, 'measured', 'upper_bound') as capacity_basis,
    to_timestamp(main.hour_ms / 1000) as capacity_hour,
    round(tokens / replica_hours) as capacity_tokens,
    if(is_limit, round(missed_tokens / replica_hours), null) as missed_tokens,
    tokens / nullif(gpu_hours, 0) as capacity_tokens_per_gpu_hour,
    if(main.cached_tokens > main.input_tokens, main.input_tokens, main.cached_tokens) / main.tokens
        as capacity_cached_share,
    main.output_tokens / main.tokens as capacity_output_share
from totals
