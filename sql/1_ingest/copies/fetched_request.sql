-- Streamed: what a fetch of the day hands to the merge. One row per request.
select * from distinct_request
