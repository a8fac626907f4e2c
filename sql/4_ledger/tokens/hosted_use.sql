-- One row is a row of token_use for a self-hosted model, with the token weights of its day.
select
    token_use.*,
    day_model.host_model,
    day_model.input_weight,
    day_model.cached_weight,
    day_model.output_weight,
    day_model.is_charged,
    exact(weighted_tokens(token_use, day_model)) as weighted_tokens
from token_use
inner join day_model using (day, model)
where day_model.hosting = 'self_hosted'
