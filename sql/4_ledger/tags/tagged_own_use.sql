-- own_use under the tags that are published. One row per ledger row and tag_key.
with summed as (
    select
        own_use.* exclude (dimension_values, values_key, quantity, cost, tokens, requests),
        coalesce(kept_values.tag_key, 0) as tag_key,
        sum(own_use.quantity) as quantity,
        sum(own_use.cost) as cost,
        sum(own_use.tokens) as tokens,
        sum(own_use.requests) as requests
    from own_use
    left join kept_values using (day, values_key)
    group by all
),

external as (
    select
        * exclude (resource, unit, quantity, unit_price, cost),
        summed.cost as spend,
        is_by_token(tokens, spend) as is_by_token,
        if(is_by_token, 'tokens', 'requests') as resource,
        if(is_by_token, '1000000 Tokens', 'Requests') as unit,
        if(is_by_token, millions(tokens), as_quantity(requests)) as metered,
        as_price(spend / metered) as price
    from summed
    where requests is not null
),

repriced as (
    select
        * exclude (metered, price),
        metered as quantity,
        price as unit_price,
        spend_as_priced(spend, priced(metered, price)) as cost
    from external
)

select * from summed
where requests is null
union all by name
select * from repriced
union all by name
-- What a nearly free model's rounded price leaves over.
select * exclude (quantity, unit, unit_price) replace (spend - cost as cost) from repriced
where spend <> repriced.cost
