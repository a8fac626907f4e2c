-- Streamed: LiteLLM records from their text. One row per record, of nulls if it is not JSON.
-- `metadata` may be an object or a string that holds one; read as text, both are the same.
with parsed as (
    select
        file,
        line,
        unnest(try(from_json(record, to_json(litellm_columns('VARCHAR')))))  -- noqa: AL03
    from log_record
    where not is_blank(record)
)

select * replace (try(from_json(metadata, to_json(litellm_metadata()))) as metadata) from parsed
