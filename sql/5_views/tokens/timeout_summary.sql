-- timed_out_calls over the report's days. One row per model and team.
select
    model,
    team,
    sum(calls.requests) as requests,
    if(count(calls.seconds) = count(*), sum(calls.seconds), null) as seconds
from timed_out_calls as calls
cross join report_period
where day between first_day and last_day
group by model, team
