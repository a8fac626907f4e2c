-- One row gives the unit by which the month's cost of a model's pods is divided among its callers.
-- Unless the settings choose, it is tokens. Calls for speech, images and reranking have none, so a model with hardly
-- any other calls goes by the best quantity that all of them have.
with chosen as (
    select
        host_model as model,
        arg_max(set_unit, day) as unit,
        bool_or(price_per_1m_weighted is not null) as has_set_price
    from day_model
    where hosting = 'self_hosted'
    group by host_model
),

calls as (
    select
        day_model.host_model as model,
        sum(token_use.requests) as requests,
        sum(token_use.input_tokens + token_use.output_tokens) as tokens,
        sum(columns('^(media_requests|with_\w+)$'))  -- noqa: AL03
    from token_use
    inner join day_model using (day, model)
    where token_use.gateway is not null
    group by day_model.host_model
)

select
    model,
    case
        when chosen.unit is not null then chosen.unit
        when chosen.has_set_price or calls.model is null then 'tokens'
        when calls.media_requests <= if(calls.tokens > 0, 0.9, 0.5) * calls.requests then 'tokens'
        when calls.with_audio_seconds = calls.requests then 'audio_seconds'
        when calls.with_images = calls.requests then 'images'
        when calls.with_duration = calls.requests then 'duration'
        else 'requests'
    end as unit
from chosen
left join calls using (model)
