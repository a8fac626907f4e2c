-- Streamed: One row is a record of LiteLLM, parsed from its text. One that is not JSON has only nulls.
-- `metadata` may be an object or a string that holds one. Read as text, both are the same.
with parsed as (
    select
        file,
        line,
        try(from_json(record, to_json(litellm_columns('VARCHAR')))) as fields
    from log_record
    where not is_blank(record)
),

unpacked as (
    select
        file,
        line,
        fields is not null as is_record,
        unnest(fields)  -- noqa: AL03
    from parsed
)

select * replace (try(from_json(metadata, to_json(litellm_metadata()))) as metadata) from unpacked
