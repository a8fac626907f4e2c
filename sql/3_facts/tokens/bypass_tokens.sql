-- Tokens that the engine served and no gateway logged. One row per model with a surplus.
-- An engine counts its adapters' tokens as its own. With a log missing, a surplus would prove nothing.
with logged as (
    select
        coalesce(own_counters.model, model_entry.host_model) as model,
        sum(counted_request.input_tokens) as input_tokens,
        sum(counted_request.cached_tokens) as cached_tokens,
        sum(counted_request.output_tokens) as output_tokens
    from counted_request
    inner join model_entry on counted_request.model = model_entry.model
    left join engine_tokens as own_counters on counted_request.model = own_counters.model
    group by all
),

surplus as (
    select
        engine_tokens.model,
        greatest(engine_tokens.input_tokens - coalesce(logged.input_tokens, 0), 0) as more_input,
        greatest(engine_tokens.cached_tokens - coalesce(logged.cached_tokens, 0), 0) as more_cached,
        greatest(engine_tokens.output_tokens - coalesce(logged.output_tokens, 0), 0) as more_output
    from engine_tokens
    left join logged on engine_tokens.model = logged.model
    where (select bool_and(gateway_source.is_present) from gateway_source)
)

select
    model,
    more_input as input_tokens,
    least(more_cached, more_input) as cached_tokens,
    more_output as output_tokens
from surplus
where more_input + more_output > 0
