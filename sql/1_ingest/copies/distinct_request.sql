-- Streamed: the requests of fetch_day, each once. next_key is the key that one more request just like it would get.
with distinct_requests as not materialized (
    select
        day_request.*,
        1 as number,
        1 as requests
    from day_request
    anti join repeated_request using (request_key, copy_ms)
    union all by name
    select * from repeated_request
    where not is_copy
)

select
    * replace (numbered_key(request_key, has_id, number) as request_key),
    numbered_key(distinct_requests.request_key, has_id, requests + 1) as next_key
from distinct_requests
