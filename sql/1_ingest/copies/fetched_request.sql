-- Streamed: One row is a request that a fetch of the day hands to the merge.
select * from distinct_request
