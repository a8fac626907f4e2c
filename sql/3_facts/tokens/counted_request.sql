-- Streamed: the requests that are charged. One row per group.
select * from matched_request
where outcome = 'counted'
