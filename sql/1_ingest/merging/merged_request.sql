-- Streamed: the requests to store. One row per request id and start time; a new fetch updates and never removes.
with fresh as not materialized (
    select
        *,
        copy_time(started_at) as copy_ms
    from fetched_request
),

-- Copies are few, so only they are sorted.
repeated as (
    select
        request_key,
        copy_ms
    from fresh
    group by request_key, copy_ms
    having count(*) > 1
),

best_copy as (
    select fresh.* from fresh semi join repeated using (request_key, copy_ms)
    qualify row_number() over (
        partition by fresh.request_key, fresh.copy_ms
        order by
            fresh.outcome = 'counted' desc, fresh.output_tokens desc, fresh.input_tokens desc, fresh.spend desc,
            fresh.cached_tokens desc, fresh.team_alias asc, fresh.team_id asc, fresh.model_id asc, fresh.model asc,
            fresh.api_base_host asc, fresh.tags asc, fresh.outcome asc
    ) = 1
),

held as (
    select
        *,
        copy_time(started_at) as copy_ms
    from held_request
)

select fresh.* from fresh anti join repeated using (request_key, copy_ms)
union all by name
select * from best_copy
union all by name
select held.* from held anti join fresh using (request_key, copy_ms)
