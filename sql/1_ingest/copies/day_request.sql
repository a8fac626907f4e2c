-- Streamed: the readable calls that started on the day. A line that is there twice still is.
with restated as (
    select
        request_key,
        started_at,
        max(tokens_left_over) as tokens_left_over
    from restated_span
    group by all
)

select
    staged_request.* replace (if(restated.request_key is null, outcome, 'copy') as outcome),
    restated.tokens_left_over,
    copy_time(started_at) as copy_ms
from staged_request
left join restated using (request_key, started_at)
where
    not is_malformed and not is_other_traffic
    and cast(started_at as date) = (select fetch_day.day from fetch_day)
