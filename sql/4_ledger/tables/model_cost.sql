-- One row says what a model costs in the month. Cost per token is total over total, never a mean of prices.
with volumes as (
    select
        model,
        min(hosting) as hosting,
        sum(requests) as requests,
        sum(input_tokens) as input_tokens,
        sum(cached_tokens) as cached_tokens,
        sum(output_tokens) as output_tokens,
        sum(cost) as charged_cost
    from token_cost
    group by model
),

-- Figures per token and per request take cost and traffic from the same days: those on which both are known.
known as (
    select
        model,
        sum(input_tokens + output_tokens - if(token_cost.hosting = 'external', unpriced_tokens, 0)) as tokens,
        sum(requests - if(token_cost.hosting = 'external', unpriced_requests, 0)) as requests
    from token_cost
    left join day_model using (day, model)
    left join known_day on token_cost.day = known_day.day and day_model.host_model = known_day.model
    where token_cost.hosting <> 'self_hosted' or known_day.day is not null
    group by model
),

latest_price as (
    select
        day_model.model,
        coalesce(token_price.input_price, as_price(day_model.vendor_input_price * day_model.exchange_rate))
            as input_price,
        coalesce(
            token_price.cached_price,
            as_price(coalesce(day_model.vendor_cached_price, day_model.vendor_input_price) * day_model.exchange_rate)
        ) as cached_price,
        coalesce(token_price.output_price, as_price(day_model.vendor_output_price * day_model.exchange_rate))
            as output_price
    from day_model
    left join token_price using (day, model)
    qualify day_model.day = max(day_model.day) over (partition by day_model.model)
),

models as (
    select
        model,
        coalesce(volumes.hosting, 'self_hosted') as hosted,
        if(hosted = 'external', volumes.charged_cost, model_share.serving_cost) as total_cost,
        -- Rounding token prices leaves dust that is no unsold capacity.
        model_share.serving_cost - coalesce(volumes.charged_cost, 0) - model_share.held_cost as difference,
        if(abs(difference) < 0.000001, 0, difference) as unsold_cost,
        model_share.unlogged_cost,
        if(hosted = 'external', 0, model_share.unused_cost) as unused_cost,
        if(hosted = 'external', 0, model_share.unmeasured_cost) as unmeasured_cost,
        coalesce(volumes.requests, 0) as requests,
        coalesce(volumes.input_tokens, 0) as input_tokens,
        coalesce(volumes.cached_tokens, 0) as cached_tokens,
        coalesce(volumes.output_tokens, 0) as output_tokens,
        known.tokens,
        known.requests as known_requests,
        if(hosted = 'external', total_cost, model_share.known_cost) as known_cost,
        coalesce(model_share.overhead_cost / nullif(model_share.serving_cost, 0), 0) as overhead_ratio,
        model_share.known_gpu_hours,
        model_share.known_energy_kwh,
        model_share.gpu_hours,
        model_share.energy_kwh,
        model_share.co2_kg
    from volumes
    full join model_share using (model)
    left join known using (model)
)

select
    run_month.month,
    models.model,
    models.hosted as hosting,
    models.total_cost as serving_cost,
    if(models.hosted = 'external', 0, models.unsold_cost) as unsold_cost,
    models.unlogged_cost,
    models.unused_cost,
    models.unmeasured_cost,
    models.requests,
    models.input_tokens,
    models.cached_tokens,
    models.output_tokens,
    per_million(models.known_cost, models.tokens) as cost_per_1m_tokens,
    per_million(models.known_cost * (1 + models.overhead_ratio), models.tokens) as loaded_cost_per_1m_tokens,
    as_rate(models.known_cost / nullif(models.known_requests, 0)) as cost_per_request,
    latest_price.input_price as input_price_per_1m,
    latest_price.cached_price as cached_price_per_1m,
    latest_price.output_price as output_price_per_1m,
    models.gpu_hours,
    models.energy_kwh,
    models.co2_kg,
    models.tokens / nullif(models.known_gpu_hours, 0) as tokens_per_gpu_hour,
    models.tokens / nullif(models.known_energy_kwh, 0) as tokens_per_kwh
from models
cross join run_month
left join latest_price on models.model = latest_price.model
