-- Tokens of self-hosted models, with the terms of their day. One row per row of token_use.
select
    token_use.*,
    model_term.host_model,
    model_term.input_weight,
    model_term.cached_weight,
    model_term.output_weight,
    model_term.is_charged,
    exact(
        (token_use.input_tokens - token_use.cached_tokens) * model_term.input_weight
        + token_use.cached_tokens * model_term.cached_weight
        + token_use.output_tokens * model_term.output_weight
    ) as weighted_tokens
from token_use
inner join model_term using (day, model)
where model_term.hosting = 'self_hosted'
