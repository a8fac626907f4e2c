-- One row says what a model costs in the month. Cost per token is total over total, never a mean of prices.
-- On days without a gateway the tokens are those that its engines counted.
with volumes as (
    select
        model,
        min(hosting) as hosting,
        sum(requests) as requests,
        sum(input_tokens) as input_tokens,
        sum(cached_tokens) as cached_tokens,
        sum(output_tokens) as output_tokens,
        sum(quantity) as quantity,
        sum(cost) as charged_cost
    from token_cost
    group by model
),

-- Figures per token and per request take cost and traffic from the same days: those on which both are known.
known as (
    select
        model,
        sum(input_tokens + output_tokens - if(token_cost.hosting = 'external', unpriced_tokens, 0)) as tokens,
        sum(requests - if(token_cost.hosting = 'external', unpriced_requests, 0)) as requests,
        sum(quantity) as quantity
    from token_cost
    left join day_model using (day, model)
    left join known_day on token_cost.day = known_day.day and day_model.host_model = known_day.model
    where token_cost.hosting <> 'self_hosted' or known_day.day is not null
    group by model
),

engines as (
    select
        model,
        bool_and(has_requests) as has_requests,
        bool_or(has_silent_gpus or omits_cached) as is_bound,
        sum(columns('^(requests|cost|\w+_tokens)$')),  -- noqa: AL03
        exact_sum(gpu_hours) as gpu_hours,
        exact_sum(energy_kwh) as energy_kwh
    from engine_day
    group by model
),

-- Where no day had a gateway, no request is not the same as none.
logged as (
    select model from known_day
    union
    select model from unlogged_day
    where code is not null
),

models as (
    select
        model,
        coalesce(volumes.hosting, 'self_hosted') as hosted,
        if(hosted = 'external', volumes.charged_cost, model_share.serving_cost) as total_cost,
        -- Rounding token prices leaves dust that is no unsold capacity.
        model_share.serving_cost - coalesce(volumes.charged_cost, 0) - model_share.held_cost as difference,
        if(abs(difference) < 0.000001, 0, difference) as unsold_cost,
        model_share.unlogged_cost - least(coalesce(engines.cost, 0), model_share.unlogged_cost) as unlogged_cost,
        if(hosted = 'external', 0, model_share.unused_cost) as unused_cost,
        if(hosted = 'external', 0, model_share.unmeasured_cost) as unmeasured_cost,
        if(logged.model is null, null, 0) as nothing,
        if(engines.has_requests is false, null, known_sum(coalesce(volumes.requests, nothing), engines.requests))
            as requests,
        known_sum(coalesce(volumes.input_tokens, nothing), engines.input_tokens) as input_tokens,
        known_sum(coalesce(volumes.cached_tokens, nothing), engines.cached_tokens) as cached_tokens,
        known_sum(coalesce(volumes.output_tokens, nothing), engines.output_tokens) as output_tokens,
        volumes.quantity,
        known.quantity as known_quantity,
        nullif(known_sum(known.tokens, engines.input_tokens + engines.output_tokens), if(volumes.quantity > 0, 0, null))
            as tokens,
        if(engines.has_requests is false, null, known_sum(known.requests, engines.requests)) as known_requests,
        if(hosted = 'external', total_cost, model_share.known_cost) as logged_cost,
        known_sum(logged_cost, engines.cost) as known_cost,
        coalesce(model_share.overhead_cost / nullif(model_share.serving_cost, 0), 0) as overhead_ratio,
        known_sum(model_share.known_gpu_hours, engines.gpu_hours) as known_gpu_hours,
        known_sum(model_share.known_energy_kwh, engines.energy_kwh) as known_energy_kwh,
        model_share.gpu_hours,
        model_share.energy_kwh,
        model_share.co2_kg,
        case
            when engines.model is null then if(volumes.model is null, null, 'gateway')
            else if(volumes.model is null, 'engine', 'engine and gateway')
        end as counted_by,
        case when hosted = 'external' then 'estimate' when engines.is_bound then 'upper_bound' else 'measured' end
            as price_basis
    from volumes
    full join model_share using (model)
    left join known using (model)
    left join engines using (model)
    left join logged using (model)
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
    models.gpu_hours,
    models.energy_kwh,
    models.co2_kg,
    models.tokens / nullif(models.known_gpu_hours, 0) as tokens_per_gpu_hour,
    models.tokens / nullif(models.known_energy_kwh, 0) as tokens_per_kwh,
    models.quantity,
    as_rate(models.logged_cost / nullif(models.known_quantity, 0)) as cost_per_unit,
    models.counted_by,
    if(coalesce(cost_per_1m_tokens, cost_per_unit) is null, null, models.price_basis) as price_basis,
    as_money(millions(models.cached_tokens) * cast(input_price_per_1m - cached_price_per_1m as double)) as cache_saving,
    latest_price.* exclude (model),
    model_capacity.* exclude (model)
from models
cross join run_month
left join latest_price on models.model = latest_price.model
left join model_capacity on models.model = model_capacity.model and models.quantity is null
