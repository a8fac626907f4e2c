-- Streamed: One row is a request to store, by key and start time. A new fetch updates requests and never removes one.
select fetched_request.* from fetched_request anti join unreplaced_request using (request_key, copy_ms)
union all by name
select held_request.* from held_request
semi join unreplaced_request
    on
        held_request.request_key = unreplaced_request.request_key
        and copy_time(held_request.started_at) = unreplaced_request.copy_ms
