-- Streamed: One row is a charge of the ledger as FOCUS shows it. Bills are left to focus_bill.
-- Rows are divided by their tags, and node rows are summed per namespace.
with summed as (
    select
        day,
        kind,
        team,
        cluster,
        namespace,
        node,
        resource,
        if(node is null, tagged_entry.model, null) as model,
        if(node is null, tagged_entry.pool, null) as pool,
        description,
        original_day,
        reserved_class,
        tag_key,
        -- The cards of a reservation are in the idle rows already, so here it is a move like any other.
        if(reserved_class is null, tagged_entry.unit, null) as unit,
        if(reserved_class is null, tagged_entry.unit_price, null) as unit_price,
        sum(if(reserved_class is null, tagged_entry.quantity, null)) as quantity,
        sum(cost) as cost,
        sum(tokens) as tokens,
        sum(requests) as requests,
        bool_or(is_estimated and node is null) as is_estimated
    from tagged_entry
    where tagged_entry.bill is null
    group by all
),

-- Tagged requests have one row for all kinds of token, as each kind would add as many rows again.
blended as (
    select
        * exclude (resource, unit, quantity, unit_price, cost),
        summed.cost as spend,
        is_by_token(tokens, spend) as is_by_token,
        if(is_by_token, 'tokens', 'requests') as resource,
        if(is_by_token, '1000000 Tokens', 'Requests') as unit,
        if(is_by_token, millions(tokens), as_quantity(requests)) as metered,
        as_price(spend / metered) as price,
        metered as quantity,
        price as unit_price,
        spend_as_priced(spend, priced(metered, price)) as cost
    from summed
    where requests is not null
)

select * from summed
where requests is null
union all by name
select * from blended
union all by name
-- This row has what a nearly free model's rounded price leaves over.
select * exclude (quantity, unit, unit_price) replace (spend - cost as cost) from blended
where spend <> blended.cost
