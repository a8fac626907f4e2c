-- One row is a report of a call, which the day shares with other days.
with chosen as (
    select report_of(cross_day_request) as report from cross_day_request
),

-- This is a step of its own, or DuckDB would plan the whole report anew for each of its fields.
reports as (
    select unnest(report) from chosen  -- noqa: AL03
)

select * from reports
union all
-- An older file does not say which of its requests are results, so the later read vouches for the earlier one.
select reports.* replace (unlinked_request.started_at as started_at)
from reports
inner join unlinked_request using (request_key, input_tokens)
where reports.linked_by = 'result' and unlinked_request.outcome = 'counted'
