-- Streamed: One row is a readable call that started on the day. Copies are still among them.
-- A span that is no call is kept without its names, as it may link two that are.
select
    * replace (
        if(is_other_traffic, null, team_id) as team_id,
        if(is_other_traffic, null, team_alias) as team_alias,
        if(is_other_traffic, null, model) as model,
        if(is_other_traffic, null, api_base_host) as api_base_host
    ),
    copy_time(started_at) as copy_ms
from staged_request
where
    fault is null and (not is_other_traffic or link_key is not null)
    -- The day is a variable. After a join with it, DuckDB would expect one row, and hash the whole log.
    and cast(started_at as date) = getvariable('fetch_day')
