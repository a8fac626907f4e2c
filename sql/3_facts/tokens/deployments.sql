-- One row is a deployment behind a model, as a gateway names it on a day.
select
    run_day.day,
    counted_request.gateway,
    counted_request.model,
    counted_request.model_id,
    counted_request.logged_model,
    cast(sum(counted_request.requests) as bigint) as requests
from counted_request
cross join run_day
group by all
