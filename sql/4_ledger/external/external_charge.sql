-- One row says what a team pays for an external model, by day and namespace booked to.
-- Spend is not split by kind of token, so the unit price is the blend.
with summed as (
    select
        day,
        model,
        coalesce(day_model.vendor, model) as vendor,
        team,
        cluster,
        namespace,
        sum(input_tokens + output_tokens) as tokens,
        sum(external_cost) as spend,
        is_by_token(tokens, spend) as is_by_token,
        if(is_by_token, millions(tokens), as_quantity(sum(requests))) as quantity,
        min(rule) as rule,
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
    if(is_by_token, 'tokens', 'requests') as resource,
    if(is_by_token, '1000000 Tokens', 'Requests') as unit,
    rule,
    quantity,
    unit_price,
    spend_as_priced(spend, priced(quantity, unit_price)) as cost
from summed
