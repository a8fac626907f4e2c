-- One row gives a model's prices and weights on the last day run. Where no caller pays, the prices divide the cost of
-- the tokens that its engines counted.
with latest as (
    select * from day_weight
    qualify day = max(day) over (partition by model)
),

served as (
    select
        model,
        sum(cost) as cost,
        sum(input_tokens) as input_tokens,
        coalesce(sum(cached_tokens), 0) as cached_tokens,
        sum(output_tokens) as output_tokens,
        cast(null as double) as quantity
    from engine_day
    group by model
),

rates as (
    select
        latest.*,
        cast(served.cost as double) * 1e6 / nullif(weight_of(served, latest), 0) as engine_rate
    from latest
    left join served using (model)
)

select
    rates.model,
    rates.unit,
    rates.weights,
    rates.target_ttft_ms,
    rates.target_tpot_ms,
    measured_weight.output_weight as measured_output_weight,
    measured_weight.method as weight_method,
    if(rates.weights is null, null, rates.output_weight / nullif(rates.input_weight, 0)) as output_weight,
    if(rates.weights is null, null, rates.cached_weight / nullif(rates.input_weight, 0)) as cached_weight,
    coalesce(
        token_price.input_price, as_rate(engine_rate * rates.input_weight), as_price(vendor_input_price * exchange_rate)
    ) as input_price_per_1m,
    coalesce(
        token_price.cached_price,
        as_rate(engine_rate * rates.cached_weight),
        as_price(coalesce(vendor_cached_price, vendor_input_price) * exchange_rate)
    ) as cached_price_per_1m,
    coalesce(
        token_price.output_price,
        as_rate(engine_rate * rates.output_weight),
        as_price(vendor_output_price * exchange_rate)
    ) as output_price_per_1m
from rates
left join token_price using (day, model)
left join measured_weight on rates.host_model = measured_weight.model
