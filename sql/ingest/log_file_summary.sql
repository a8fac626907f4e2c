-- What each file of a fetch held. One row per file.
select
    staged_request.file,
    count(*) as records,
    count(*) filter (where staged_request.is_malformed) as malformed,
    min(staged_request.line, 3) filter (where staged_request.is_malformed) as malformed_lines,
    min(staged_request.started_at) as first_at,
    max(staged_request.started_at) as last_at,
    count(*) filter (where cast(staged_request.started_at as date) = fetch_day.day) as on_day,
    coalesce(cast(first_at as date) <= fetch_day.day and last_at >= fetch_day.day, true) as reaches_day
from staged_request
cross join fetch_day
group by staged_request.file, fetch_day.day
