-- One row sets what a model's engines counted against what the gateways logged of the requests that reached them.
-- With a log missing, a difference would prove nothing. Skipped without engine_tokens.
with served as (
    select
        model,
        bool_or(is_selected) as is_selected,
        bool_or(omits_cached) as omits_cached,
        sum(if(prefills, 0, engine_tokens.input_tokens)) as input_tokens,
        -- To a decoding engine, a prompt whose cache was handed over is all cached.
        coalesce(sum(cached_tokens) filter (where prefills), sum(cached_tokens)) as cached_tokens,
        sum(if(prefills, 0, output_tokens)) as output_tokens,
        sum(if(prefills, engine_tokens.input_tokens, 0)) as prefill_tokens
    from engine_tokens
    group by model
)

select
    served.model,
    served.is_selected,
    coalesce(logged.input_tokens, 0) as logged_input,
    coalesce(logged.output_tokens, 0) as logged_output,
    coalesce(logged.timed_out_requests, 0) as timed_out_requests,
    if(served.omits_cached, coalesce(logged.cached_tokens, 0), 0) as omitted_cached,
    served.input_tokens + omitted_cached - logged_input as more_input,
    served.cached_tokens + omitted_cached - coalesce(logged.cached_tokens, 0) as more_cached,
    served.output_tokens - logged_output as more_output,
    -- A prompt counts again for each answer that is sampled from it (n > 1), and where prefill and decode are in one
    -- series. A caller who went round the gateway would have got answers too, so more prompts alone are no bypass.
    -- Prefill writes one token a request, and requests that span midnight leave a little more.
    (if(logged_output > 2 * logged.requests, logged.requests, 0) + logged_output / 100)
    * least(20 * more_input / nullif(logged_input, 0), 1) as output_slack,
    coalesce(
        served.output_tokens > 0 and logged_output > 0 and more_input > 0 and more_output <= output_slack
        -- Prefill computes a prompt only once more. Beyond that, only output that matches closely rules out a bypass.
        and (more_input - more_cached <= logged_input * 1.02 or more_output <= logged_output / 1000),
        false
    ) as is_counted_twice,
    served.prefill_tokens + if(is_counted_twice, more_input, 0) as tokens_counted_twice,
    -- Requests that span midnight leave a small surplus every day.
    not is_counted_twice and more_input + more_output > (logged_input + logged_output) / 100 as has_surplus
from served
inner join model_entry on served.model = model_entry.model
left join engine_traffic as logged on served.model = logged.served_by
where model_entry.has_callers and (select bool_and(gateway_source.is_present) from gateway_source)
