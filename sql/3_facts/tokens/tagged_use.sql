-- One row sums requests as token_use does, by day, model, team, namespace booked to and dimension values. Estimates
-- have rows of their own.
-- A charge is divided by `weight`. External requests of unknown cost have none, and are left out as no charge has them.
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
        coalesce(
            weighted_tokens(tagged_request, model_entry), vendor_cost(tagged_request, callers.has_spend, model_entry)
        ) as weight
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
    cast(sum(valued.input_tokens + valued.output_tokens) as bigint) as tokens,
    sum(exact(valued.weight)) as weight
from valued
cross join run_day
where valued.weight is not null
group by all
