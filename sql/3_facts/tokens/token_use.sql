-- One row gives a caller's tokens, with the cost of external ones, by day, gateway, model, team and namespace booked
-- to. Estimates have rows of their own.
with valued as (
    select
        counted_request.*,
        vendor_cost(counted_request, counted_request.has_spend, model_entry) as external_cost
    from counted_request
    left join model_entry on counted_request.model = model_entry.model
),

unlogged as (
    select
        *,
        '__unowned__' as team,
        'bypassed the gateway' as rule
    from bypass_tokens
    union all by name
    select
        *,
        '__unobserved__' as team,
        'requests without token counts' as rule
    from unmetered_tokens
),

uses as (
    select
        gateway,
        model,
        team,
        cluster,
        namespace,
        is_estimated,
        coalesce(hosting = 'external' and external_cost is null, false) as lacks_price,
        min(rule) as rule,
        sum(requests) as requests,
        sum(input_tokens) as input_tokens,
        sum(cached_tokens) as cached_tokens,
        sum(output_tokens) as output_tokens,
        sum(as_money(external_cost)) as external_cost,
        sum(if(is_media, requests, 0)) as media_requests,
        sum(columns('^(with_)?(duration|audio_seconds|images)$'))  -- noqa: AL03
    from valued
    group by all
    union all by name
    select
        *,
        '__none__' as cluster,
        '__none__' as namespace,
        true as is_estimated,
        false as lacks_price,
        0 as requests
    from unlogged
)

select
    run_day.day,
    uses.gateway,
    uses.model,
    uses.team,
    uses.cluster,
    uses.namespace,
    uses.is_estimated,
    uses.lacks_price,
    uses.rule,
    cast(uses.requests as bigint) as requests,
    cast(uses.input_tokens as bigint) as input_tokens,
    cast(uses.cached_tokens as bigint) as cached_tokens,
    cast(uses.output_tokens as bigint) as output_tokens,
    uses.external_cost,
    cast(uses.media_requests as bigint) as media_requests,
    cast(uses.with_duration as bigint) as with_duration,
    cast(uses.with_audio_seconds as bigint) as with_audio_seconds,
    cast(uses.with_images as bigint) as with_images,
    as_quantity(uses.duration) as duration,
    as_quantity(uses.audio_seconds) as audio_seconds,
    cast(uses.images as bigint) as images
from uses
cross join run_day
