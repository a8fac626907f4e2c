-- One row counts a team's calls to a model that timed out on a day before any token was logged. Nobody is charged for
-- them, as time in the queue looks the same as work.
select
    run_day.day,
    matched_request.model,
    matched_request.team,
    cast(sum(matched_request.requests) as bigint) as requests,
    if(sum(with_duration) = sum(matched_request.requests), as_quantity(sum(duration)), null) as seconds
from matched_request
cross join run_day
where has_timed_out
group by run_day.day, matched_request.model, matched_request.team
