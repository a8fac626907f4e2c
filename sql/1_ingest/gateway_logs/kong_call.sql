-- Streamed: One row is an entry of Kong's `ai` object that has usage or names a model, or a record that has none.
with entries as (
    select
        *,
        list_filter(
            -- Kong 3.6 has no level for the plugin.
            list_append(list_transform(json_keys(record, '/ai'), lambda entry: '/ai/' || entry), '/ai'),
            lambda path: json_exists(record, path || '/usage') or json_exists(record, path || '/meta/request_model')
        ) as paths
    from plain_call
),

calls as (
    select
        *,
        unnest(if(len(paths) > 0, paths, [null])) as path
    from entries
)

select
    file,
    line,
    if(record is null, null, json_merge_patch(record, json_object(
        'call', json_extract(record, path),
        'call_id', json_extract_string(record, '/request/id') || '/' || split_part(path, '/', -1)
    ))) as record
from calls
