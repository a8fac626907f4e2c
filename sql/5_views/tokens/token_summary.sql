-- token_cost over the report's days. One row per model and team.
select
    model,
    team,
    hosting,
    sum(tokens.requests) as requests,
    sum(tokens.input_tokens) as input_tokens,
    sum(tokens.cached_tokens) as cached_tokens,
    sum(tokens.output_tokens) as output_tokens,
    sum(tokens.unpriced_tokens) as unpriced_tokens,
    sum(tokens.cost) as cost,
    mean_token_price(tokens) as cost_per_1m_tokens,
    serving_part_of(tokens.unused_cost, tokens.cost, hosting) as unused_cost,
    serving_part_of(tokens.unmeasured_cost, tokens.cost, hosting) as unmeasured_cost,
    only_value(tokens.unit) as unit,
    total_quantity(tokens) as quantity,
    mean_unit_price(tokens) as cost_per_unit,
    listed_values(tokens.weights) as weights
from token_cost as tokens
cross join report_period
where day between first_day and last_day
group by model, team, hosting
