-- What each engine counted, beside what the gateways logged of the requests that reached it. One row per model.
-- An engine counts its adapters' tokens as its own. With a log missing, a difference would prove nothing.
with logged as (
    select
        coalesce(own_counters.model, model_entry.host_model) as model,
        sum(matched_request.requests) as requests,
        sum(matched_request.input_tokens) as input_tokens,
        sum(matched_request.cached_tokens) as cached_tokens,
        sum(matched_request.output_tokens) as output_tokens
    from matched_request
    inner join model_entry on matched_request.model = model_entry.model
    left join engine_tokens as own_counters on matched_request.model = own_counters.model
    where
        matched_request.outcome in ('counted', 'health_check')
        or (matched_request.outcome = 'failed' and matched_request.has_output)
    group by all
)

select
    engine_tokens.model,
    coalesce(logged.input_tokens, 0) as logged_input,
    coalesce(logged.output_tokens, 0) as logged_output,
    engine_tokens.input_tokens - logged_input as more_input,
    engine_tokens.cached_tokens - coalesce(logged.cached_tokens, 0) as more_cached,
    engine_tokens.output_tokens - logged_output as more_output,
    -- A caller who went round the gateway got answers too. A second count of each prompt adds one token at most.
    coalesce(
        engine_tokens.output_tokens > 0 and more_output <= logged.requests and logged_output > 2 * logged.requests
        and more_input between logged_input / 20 and logged_input * 1.01,
        false
    ) as is_counted_twice,
    engine_tokens.prefill_tokens + if(is_counted_twice, more_input, 0) as tokens_counted_twice
from engine_tokens
left join logged on engine_tokens.model = logged.model
where (select bool_and(gateway_source.is_present) from gateway_source)
