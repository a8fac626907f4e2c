-- Streamed: One row is a group of requests that are charged.
select * from matched_request
where outcome = 'counted'
