-- token_summary over all teams. One row per model.
select
    model,
    hosting,
    mean_token_price(tokens) as cost_per_1m_tokens,
    only_value(tokens.unit) as unit,
    total_quantity(tokens) as quantity,
    mean_unit_price(tokens) as cost_per_unit,
    listed_values(tokens.weights) as weights,
    serving_part_of(tokens.unused_cost, tokens.cost, hosting) as unused_cost,
    serving_part_of(tokens.unmeasured_cost, tokens.cost, hosting) as unmeasured_cost,
    sum(columns('^(requests|cost|(input|cached|output|unpriced)_tokens)$'))  -- noqa: AL03
from token_summary as tokens
group by model, hosting
