-- What a self-hosted model's requests without token counts would weigh at the mean size of its others of the day.
-- One row per model that has both. An engine's own counters show these tokens better. Skipped without request_group.
with sizes as (
    select
        model,
        sum(requests) filter (where lacks_usage) / sum(requests) filter (where not lacks_usage) as share,
        round(sum(input_tokens) * share) as more_input,
        round(sum(cached_tokens) * share) as more_cached,
        round(sum(output_tokens) * share) as more_output
    from counted_request
    where hosting = 'self_hosted'
    group by model
)

select
    sizes.model,
    cast(sizes.more_input as bigint) as input_tokens,
    cast(sizes.more_cached as bigint) as cached_tokens,
    cast(sizes.more_output as bigint) as output_tokens
from sizes
inner join model_entry on sizes.model = model_entry.model
anti join engine_balance on engine_balance.model in (model_entry.model, model_entry.host_model)
where sizes.share > 0
