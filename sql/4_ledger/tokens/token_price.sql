-- One row gives a day's price of a million tokens of each kind for a self-hosted model. It is null without pods.
with rates as (
    select
        day_model.*,
        coalesce(day_model.price_per_1m_weighted, host.price_per_1m_weighted) as set_price,
        if(model_rate.model is null, null, coalesce(set_price, model_rate.rate_per_1m)) as full_rate,
        highest_price() / greatest(day_model.input_weight, day_model.cached_weight, day_model.output_weight)
            as highest_rate,
        if(full_rate > highest_rate, highest_rate, full_rate) as rate_per_1m
    from day_model
    left join day_model as host on day_model.day = host.day and day_model.host_model = host.model
    left join model_rate on day_model.host_model = model_rate.model
    where day_model.hosting = 'self_hosted'
)

select
    day,
    model,
    set_price is not null as is_set_price,
    full_rate - rate_per_1m as uncharged_rate,
    as_price(rate_per_1m * input_weight) as input_price,
    as_price(rate_per_1m * cached_weight) as cached_price,
    as_price(rate_per_1m * output_weight) as output_price
from rates
