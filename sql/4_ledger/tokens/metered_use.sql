-- One row is a row of token_use, with its model's settings and its `quantity` in a unit other than tokens.
-- Calls that lack the unit's quantity are taken to be of the month's mean size, and held aside.
with uses as (
    select
        token_use.*,
        day_weight.* exclude (day, model, unit),
        coalesce(day_weight.unit, 'tokens') as unit,
        as_quantity(quantity_in(day_weight.unit, token_use)) as quantity,
        token_use.requests - case day_weight.unit
            when 'audio_seconds' then token_use.with_audio_seconds
            when 'images' then token_use.with_images
            when 'duration' then token_use.with_duration
            else token_use.requests
        end as unmetered_requests
    from token_use
    left join day_weight using (day, model)
    -- The other rows estimate tokens.
    where token_use.gateway is not null or day_weight.unit = 'tokens'
),

sized as (
    select
        *,
        sum(quantity) over of_host / nullif(sum(requests - unmetered_requests) over of_host, 0) as mean_quantity
    from uses
    window of_host as (partition by host_model)
)

select * from uses
union all
select
    * exclude (mean_quantity) replace (
        '__unobserved__' as team, '__none__' as cluster, '__none__' as namespace, true as is_estimated,
        'requests without a quantity' as rule, 0 as requests, 0 as input_tokens, 0 as cached_tokens,
        0 as output_tokens, as_quantity(unmetered_requests * mean_quantity) as quantity, 0 as unmetered_requests
    )
from sized
where unmetered_requests > 0 and mean_quantity > 0
