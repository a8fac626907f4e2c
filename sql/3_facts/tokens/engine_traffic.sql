-- One row sums what the gateways logged of the requests that reached a model's engines. An engine counts its adapters'
-- tokens as its own.
select
    if(model in (select owned_engine.model from owned_engine), model, model_entry.host_model) as served_by,
    sum(matched_request.requests) filter (where not has_timed_out) as requests,
    sum(matched_request.input_tokens) filter (where not has_timed_out) as input_tokens,
    sum(matched_request.cached_tokens) filter (where not has_timed_out) as cached_tokens,
    sum(matched_request.output_tokens) filter (where not has_timed_out) as output_tokens,
    sum(matched_request.requests) filter (where has_timed_out) as timed_out_requests
from matched_request
inner join model_entry using (model)
where
    matched_request.outcome in ('counted', 'health_check') or matched_request.has_timed_out
    or (matched_request.outcome = 'failed' and matched_request.has_output)
group by all
