-- One row sets what a model's engines counted against what the gateways logged of the requests that reached them.
-- An engine counts its adapters' tokens as its own. With a log missing, a difference would prove nothing.
-- Skipped without engine_tokens.
with logged as (
    select
        if(model in (select engine_tokens.model from engine_tokens), model, model_entry.host_model) as served_by,
        sum(matched_request.requests) as requests,
        sum(matched_request.input_tokens) as input_tokens,
        sum(matched_request.cached_tokens) as cached_tokens,
        sum(matched_request.output_tokens) as output_tokens
    from matched_request
    inner join model_entry using (model)
    where
        matched_request.outcome in ('counted', 'health_check')
        or (matched_request.outcome = 'failed' and matched_request.has_output)
    group by all
),

-- An engine that only prefills writes one token a request. Those that decode count each of its prompts again.
engines as (
    select
        engine_tokens.*,
        logged.input_tokens as logged_input,
        coalesce(
            engine_tokens.output_tokens
            <= 1.5 * logged.requests * (engine_tokens.input_tokens / nullif(logged.input_tokens, 0)),
            false
        ) as barely_writes
    from engine_tokens
    left join logged on engine_tokens.model = logged.served_by
),

roles as (
    select
        *,
        barely_writes and sum(if(barely_writes, 0, input_tokens)) over of_model
        >= 0.9 * greatest(sum(if(barely_writes, input_tokens, 0)) over of_model, logged_input) as prefills
    from engines
    window of_model as (partition by model)
),

served as (
    select
        model,
        sum(if(prefills, 0, input_tokens)) as input_tokens,
        -- To a decoding engine, a prompt whose cache was handed over is all cached.
        coalesce(sum(cached_tokens) filter (where prefills and roles.input_tokens > 0), sum(cached_tokens))
            as cached_tokens,
        sum(if(prefills, 0, output_tokens)) as output_tokens,
        sum(if(prefills, roles.input_tokens, 0)) as prefill_tokens
    from roles
    group by model
)

select
    served.model,
    coalesce(logged.input_tokens, 0) as logged_input,
    coalesce(logged.output_tokens, 0) as logged_output,
    served.input_tokens - logged_input as more_input,
    served.cached_tokens - coalesce(logged.cached_tokens, 0) as more_cached,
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
    served.prefill_tokens + if(is_counted_twice, more_input, 0) as tokens_counted_twice
from served
left join logged on served.model = logged.served_by
where (select bool_and(gateway_source.is_present) from gateway_source)
