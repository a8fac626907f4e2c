-- One row says what a team pays for self-hosted tokens, by day, model, namespace booked to and kind of token.
-- Skipped without hosted_use.
with metered as (
    select
        hosted_use.day,
        hosted_use.model,
        hosted_use.host_model,
        hosted_use.team,
        hosted_use.cluster,
        hosted_use.namespace,
        hosted_use.rule,
        hosted_use.is_estimated,
        unnest(['input_tokens', 'cached_tokens', 'output_tokens']) as resource,
        unnest([hosted_use.input_tokens - hosted_use.cached_tokens, hosted_use.cached_tokens, hosted_use.output_tokens])
            as tokens,
        unnest([token_price.input_price, token_price.cached_price, token_price.output_price]) as unit_price
    from hosted_use
    inner join token_price using (day, model)
    where hosted_use.is_charged
),

summed as (
    select
        day,
        model,
        host_model,
        team,
        cluster,
        namespace,
        is_estimated,
        resource,
        unit_price,
        min(rule) as rule,
        sum(tokens) as tokens
    from metered
    where tokens > 0 and unit_price is not null
    group by all
)

select
    *,
    priced(millions(tokens), unit_price) as cost
from summed
