-- One row sums requests as token_use does, by day, model, team, namespace booked to and dimension values. Estimates
-- have rows of their own.
-- External requests of unknown cost are left out, as no charge has them.
-- Skipped without tagged_request.
with callers as (
    select distinct
        caller_key,
        model,
        team,
        cluster,
        namespace,
        is_estimated,
        has_spend
    from counted_request
),

valued as (
    select
        callers.*,
        tagged_request.* exclude (caller_key),
        model_entry.hosting,
        vendor_cost(tagged_request, callers.has_spend, model_entry) as external_cost
    from tagged_request
    inner join callers on tagged_request.caller_key = callers.caller_key
    inner join model_entry on callers.model = model_entry.model
)

select
    run_day.day,
    valued.model,
    valued.team,
    valued.cluster,
    valued.namespace,
    valued.is_estimated,
    valued.dimension_values,
    cast(sum(valued.requests) as bigint) as requests,
    cast(sum(valued.input_tokens) as bigint) as input_tokens,
    cast(sum(valued.cached_tokens) as bigint) as cached_tokens,
    cast(sum(valued.output_tokens) as bigint) as output_tokens,
    sum(exact(valued.external_cost)) as external_cost,
    as_quantity(sum(valued.duration)) as duration,
    as_quantity(sum(valued.audio_seconds)) as audio_seconds,
    cast(sum(valued.images) as bigint) as images
from valued
cross join run_day
where valued.hosting = 'self_hosted' or valued.external_cost is not null
group by all
