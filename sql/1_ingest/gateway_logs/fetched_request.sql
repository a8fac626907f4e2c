-- Streamed: the requests that started on the day, still with their copies.
with on_day as not materialized (
    select * from staged_request
    where not is_malformed and cast(started_at as date) = (select fetch_day.day from fetch_day)
)

select * from on_day
where has_id and traced_call is null
union all by name
-- A client, a gateway and a server can each report one traced call. The outermost is believed.
select * from on_day
where has_id and traced_call is not null
qualify reporter = first_value(reporter) over (partition by traced_call order by started_at, reporter)
union all by name
-- Without ids, equal lines in one file are separate requests, and equal lines in two files are copies.
select
    * replace (
        text_key(concat(request_key, '/', row_number() over (partition by file, request_key order by line)))
            as request_key
    )
from on_day
where not has_id
