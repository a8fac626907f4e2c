-- token_summary over all teams. One row per model.
select
    model,
    hosting,
    per_million(
        sum(token_summary.cost),
        sum(token_summary.input_tokens + token_summary.output_tokens - token_summary.unpriced_tokens)
    ) as cost_per_1m_tokens,
    sum(columns('^(requests|cost|(input|cached|output|unpriced)_tokens)$'))  -- noqa: AL03
from token_summary
group by model, hosting
