-- Streamed: the readable calls that started on the day. A line that is there twice still is.
select
    * replace (
        if(hash(request_key, started_at) in (select restated_span.span from restated_span), 'copy', outcome) as outcome
    ),
    copy_time(started_at) as copy_ms
from staged_request
where
    not is_malformed and not is_other_traffic
    -- As a join with fetch_day, DuckDB would expect one row, and build its hash tables from the whole log.
    and cast(started_at as date) = getvariable('fetch_day')
