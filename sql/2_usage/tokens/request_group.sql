-- Requests that no rule can tell apart, summed. Cached tokens are a part of input tokens.
with grouped as (
    select
        gateway,
        outcome,
        hour_of(epoch_ms(started_at)) as hour_ms,
        team_id,
        team_alias,
        if((select usage_day.has_tag_rules from usage_day), tags, null) as rule_tags,
        model,
        model_id,
        api_base_host,
        coalesce(spend > 0, false) as has_spend,
        input_tokens is null and output_tokens is null as lacks_usage,
        coalesce(input_tokens > 0, false) as has_input,
        coalesce(output_tokens > 0, false) as has_output,
        count(*) as requests,
        count(cached_tokens) as requests_with_cached_count,
        coalesce(sum(input_tokens), 0) as input_sum,
        sum(least(coalesce(cached_tokens, 0), coalesce(input_tokens, 0))) as cached_sum,
        coalesce(sum(output_tokens), 0) as output_sum,
        -- In two parts, as a cast to a narrow decimal is many times faster.
        coalesce(sum(cast(floor(spend) as bigint)) + sum(cast(spend - floor(spend) as decimal(14, 12))), 0) as spend_sum
    from stored_request
    group by all
)

select
    row_number() over () as group_id,
    gateway,
    outcome,
    hour_ms,
    team_id,
    team_alias,
    tag_list(rule_tags) as tags,
    model,
    model_id,
    api_base_host,
    has_spend,
    has_output,
    has_input or has_output as has_tokens,
    lacks_usage,
    requests,
    requests_with_cached_count,
    cast(input_sum as bigint) as input_tokens,
    cast(cached_sum as bigint) as cached_tokens,
    cast(output_sum as bigint) as output_tokens,
    exact(spend_sum) as spend
from grouped
