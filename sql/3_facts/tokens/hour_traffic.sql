-- One row sums what the gateways logged in an hour of the requests that a model's pods served.
select
    run_day.day,
    model_entry.host_model as model,
    counted_request.hour_ms,
    cast(sum(counted_request.requests) as bigint) as requests,
    cast(sum(counted_request.input_tokens) as bigint) as input_tokens,
    cast(sum(counted_request.cached_tokens) as bigint) as cached_tokens,
    cast(sum(counted_request.output_tokens) as bigint) as output_tokens
from counted_request
cross join run_day
inner join model_entry on counted_request.model = model_entry.model
where model_entry.host_model is not null
group by all
