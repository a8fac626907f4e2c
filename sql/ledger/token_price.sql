-- The price of a million tokens of each kind. One row per day and self-hosted model; null where it has no pods.
with rates as (
    select
        model_term.*,
        coalesce(model_term.price_per_1m_weighted, host_term.price_per_1m_weighted) as set_price,
        if(model_rate.model is null, null, coalesce(set_price, model_rate.rate_per_1m)) as rate_per_1m
    from model_term
    left join model_term as host_term on model_term.day = host_term.day and model_term.host_model = host_term.model
    left join model_rate on model_term.host_model = model_rate.model
    where model_term.hosting = 'self_hosted'
)

select
    day,
    model,
    set_price is not null as is_set_price,
    as_price(rate_per_1m * input_weight) as input_price,
    as_price(rate_per_1m * cached_weight) as cached_price,
    as_price(rate_per_1m * output_weight) as output_price
from rates
