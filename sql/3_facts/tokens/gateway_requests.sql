-- Every request by what became of it. One row per day, gateway and outcome.
select
    run_day.day,
    request_group.gateway,
    request_group.outcome,
    cast(sum(request_group.requests) as bigint) as requests,
    cast(sum(request_group.input_tokens) as bigint) as input_tokens,
    cast(sum(request_group.output_tokens) as bigint) as output_tokens
from request_group
cross join run_day
group by all
