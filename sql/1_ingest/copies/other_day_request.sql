-- One row is a request of a stored day that only another day's files have.
select distinct_request.*
from distinct_request
anti join kept_request
    on
        distinct_request.request_key = kept_request.request_key
        and distinct_request.copy_ms = copy_time(kept_request.started_at)
