-- One row gives a day's price of a million tokens of each kind for a self-hosted model, or of one of its other unit. It
-- is null without pods.
with rates as (
    select
        day_weight.*,
        coalesce(day_weight.price_per_1m_weighted, host.price_per_1m_weighted) as set_price,
        if(model_rate.model is null, null, coalesce(set_price, model_rate.rate_per_1m)) as full_rate,
        highest_price() / if(
            day_weight.unit = 'tokens',
            greatest(day_weight.input_weight, day_weight.cached_weight, day_weight.output_weight), 1
        ) as highest_rate,
        if(full_rate > highest_rate, highest_rate, full_rate) as rate,
        if(day_weight.unit = 'tokens', rate, null) as rate_per_1m
    from day_weight
    left join day_model as host on day_weight.day = host.day and day_weight.host_model = host.model
    left join model_rate on day_weight.host_model = model_rate.model
    where day_weight.hosting = 'self_hosted'
)

select
    day,
    model,
    weights,
    set_price is not null as is_set_price,
    rate is not null as has_price,
    full_rate - rate as uncharged_rate,
    as_price(rate_per_1m * input_weight) as input_price,
    as_price(rate_per_1m * cached_weight) as cached_price,
    as_price(rate_per_1m * output_weight) as output_price,
    as_price(if(unit = 'tokens', null, rate)) as unit_price
from rates
