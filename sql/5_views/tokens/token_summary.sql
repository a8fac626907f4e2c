-- token_cost over the report's days. One row per model and team.
select
    model,
    team,
    hosting,
    sum(token_cost.requests) as requests,
    sum(token_cost.input_tokens) as input_tokens,
    sum(token_cost.cached_tokens) as cached_tokens,
    sum(token_cost.output_tokens) as output_tokens,
    sum(token_cost.unpriced_tokens) as unpriced_tokens,
    sum(token_cost.cost) as cost,
    per_million(
        sum(token_cost.cost), sum(token_cost.input_tokens + token_cost.output_tokens - token_cost.unpriced_tokens)
    ) as cost_per_1m_tokens
from token_cost
cross join report_period
where day between first_day and last_day
group by model, team, hosting
