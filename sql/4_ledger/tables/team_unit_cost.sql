-- One row says what tokens cost a team in the month. Tokens without a price stay out of the ratios, and calls without
-- tokens out of the first.
select
    month_of(day) as month,
    team,
    sum(token_cost.requests) as requests,
    sum(token_cost.input_tokens) as input_tokens,
    sum(token_cost.cached_tokens) as cached_tokens,
    sum(token_cost.output_tokens) as output_tokens,
    sum(token_cost.unpriced_tokens) as unpriced_tokens,
    sum(token_cost.cost) as cost,
    per_million(
        sum(cost_of_tokens(token_cost)),
        sum(token_cost.input_tokens + token_cost.output_tokens - token_cost.unpriced_tokens)
    ) as cost_per_1m_tokens,
    as_rate(sum(token_cost.cost) / nullif(sum(token_cost.requests - token_cost.unpriced_requests), 0))
        as cost_per_request
from token_cost
group by all
