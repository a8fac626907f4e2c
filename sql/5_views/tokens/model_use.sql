-- token_summary over all teams. One row per model.
select
    model,
    hosting,
    mean_token_price(sum(tokens.cost), sum(tokens.input_tokens), sum(tokens.output_tokens), sum(tokens.unpriced_tokens))
        as cost_per_1m_tokens,
    serving_part_of(tokens.unused_cost, tokens.cost, hosting) as unused_cost,
    serving_part_of(tokens.unmeasured_cost, tokens.cost, hosting) as unmeasured_cost,
    sum(columns('^(requests|cost|(input|cached|output|unpriced)_tokens)$'))  -- noqa: AL03
from token_summary as tokens
group by model, hosting
