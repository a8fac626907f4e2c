-- One row estimates the tokens of a self-hosted model's requests that have no token counts. It takes the mean size of
-- the model's other requests of the day, else of all that its pods served. A model with engine_metrics has no row, as
-- its engine's own counters show these tokens better.
with sizes as (
    select
        model,
        model_entry.host_model,
        sum(requests) filter (where lacks_usage) as lacking,
        sum(requests) filter (where not lacks_usage) as metered,
        sum(input_tokens) as input_tokens,
        sum(cached_tokens) as cached_tokens,
        sum(output_tokens) as output_tokens
    from counted_request
    inner join model_entry using (model)
    where model_entry.hosting = 'self_hosted'
    group by all
)

select
    sizes.model,
    cast(sum(alike.input_tokens) * sizes.lacking / sum(alike.metered) as bigint) as input_tokens,
    cast(sum(alike.cached_tokens) * sizes.lacking / sum(alike.metered) as bigint) as cached_tokens,
    cast(sum(alike.output_tokens) * sizes.lacking / sum(alike.metered) as bigint) as output_tokens
from sizes
inner join sizes as alike on sizes.host_model = alike.host_model
anti join engine_balance on engine_balance.is_selected and engine_balance.model in (sizes.model, sizes.host_model)
where sizes.lacking > 0 and alike.metered > 0 and (sizes.model = alike.model or sizes.metered is null)
group by sizes.model, sizes.lacking
