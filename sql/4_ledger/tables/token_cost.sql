-- One row gives a team's counted requests to a model on a day, and what it pays. An unknown cost is null, never 0.
with uses as (
    select
        metered_use.*,
        coalesce(token_price.has_price or (metered_use.hosting = 'external' and not metered_use.lacks_price), false)
            as is_priced
    from metered_use
    left join token_price using (day, model)
),

volumes as (
    select
        day,
        model,
        team,
        coalesce(hosting, 'unknown') as hosting,
        host_model,
        unit,
        weights,
        sum(quantity) as quantity,
        sum(requests) as requests,
        sum(input_tokens) as input_tokens,
        sum(cached_tokens) as cached_tokens,
        sum(output_tokens) as output_tokens,
        sum(if(is_priced, 0, requests)) as unpriced_requests,
        sum(if(is_priced, 0, input_tokens + output_tokens)) as unpriced_tokens,
        bool_or(is_priced) as has_price
    from uses
    group by all
),

charges as (
    select
        day,
        model,
        team,
        sum(cost) as cost,
        bool_or(is_estimated) as is_estimated
    from charge
    where hosting is not null
    group by all
)

select
    volumes.* exclude (has_price, host_model),
    if(volumes.has_price, coalesce(charges.cost, 0), null) as paid,
    paid as cost,
    as_money(paid * coalesce(model_rate.unused_share, 0)) as unused_cost,
    as_money(paid * coalesce(model_rate.unmeasured_share, 0)) as unmeasured_cost,
    coalesce(charges.is_estimated, false) as is_estimated
from volumes
left join charges using (day, model, team)
left join model_rate on volumes.host_model = model_rate.model
