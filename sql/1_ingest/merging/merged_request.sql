-- Streamed: the requests to store. One row per key and start time; a new fetch updates and never removes.
with held as not materialized (
    select
        *,
        copy_time(started_at) as copy_ms
    from held_request
),

-- A thinner fetch would number requests that look alike differently, or lack the span that another one restates.
outdone as (
    select
        fetched_request.request_key,
        fetched_request.copy_ms
    from fetched_request
    semi join held on fetched_request.next_key = held.request_key and fetched_request.copy_ms = held.copy_ms
    where (select count(*) from held_request) > 0
    union all
    select
        request_key,
        copy_ms
    from held
    where outcome = 'copy'
),

fresh as not materialized (
    select fetched_request.* from fetched_request anti join outdone using (request_key, copy_ms)
)

select * from fresh
union all by name
select held.* from held anti join fresh using (request_key, copy_ms)
