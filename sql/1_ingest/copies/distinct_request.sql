-- Streamed: One row is a request of fetch_day, without its copies. next_key is the key that one more request just like
-- it would get.
select
    day_request.* replace (numbered_key(request_key, has_id, coalesce(number, 1)) as request_key),
    numbered_key(day_request.request_key, has_id, coalesce(requests, 1) + 1) as next_key
from day_request
left join repeated_request using (row_id)
where is_copy is not true
