-- Streamed: one row per entry of Kong's `ai` object that has usage or names a model. Other traffic has none.
with entries as (
    select
        file,
        line,
        record,
        unnest(json_keys(record, '/ai')) as entry
    from plain_call
),

calls as (
    select
        *,
        json_extract(record, '/ai/' || entry) as call
    from entries
    union all by name
    -- Kong 3.6 has no level for the plugin.
    select
        *,
        'ai' as entry,
        json_extract(record, '/ai') as call
    from plain_call
)

select
    file,
    line,
    json_merge_patch(
        record, json_object('call', call, 'call_id', json_extract_string(record, '/request/id') || '/' || entry)
    ) as record
from calls
where json_exists(call, '/usage') or json_exists(call, '/meta/request_model')
union all
select
    file,
    line,
    null as record
from plain_call
where record is null or not json_exists(record, '/started_at')
