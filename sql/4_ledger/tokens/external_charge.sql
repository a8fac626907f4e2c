-- What callers pay for external models. One row per day, model, team and namespace booked to.
-- Spend is not split by kind of token, so the unit price is the blend. Calls without tokens are priced per request.
with summed as (
    select
        day,
        model,
        coalesce(day_model.vendor, model) as vendor,
        team,
        cluster,
        namespace,
        sum(input_tokens + output_tokens) as tokens,
        if(tokens > 0, millions(tokens), as_quantity(sum(requests))) as quantity,
        min(rule) as rule,
        sum(external_cost) as spend,
        as_price(spend / quantity) as unit_price
    from token_use
    inner join day_model using (day, model)
    where external_cost is not null
    group by day, model, day_model.vendor, team, cluster, namespace
)

select
    day,
    model,
    vendor,
    team,
    cluster,
    namespace,
    if(tokens > 0, 'tokens', 'requests') as resource,
    if(tokens > 0, '1000000 Tokens', 'Requests') as unit,
    rule,
    quantity,
    unit_price,
    -- FOCUS wants cost = price × quantity within a billionth. Only a nearly free model needs the product for that.
    if(abs(spend - priced(quantity, unit_price)) < 5e-10 * greatest(spend, 1), spend, priced(quantity, unit_price))
        as cost
from summed
