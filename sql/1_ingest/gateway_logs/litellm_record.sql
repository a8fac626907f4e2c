-- Streamed: LiteLLM records from their text. One row per record, of nulls if it is not JSON.
-- `metadata` may be a string that holds the object. That reads as an empty object, and is then parsed by itself.
with parsed as (
    select
        file,
        line,
        record,
        unnest(try(from_json(record, to_json(litellm_columns()))))  -- noqa: AL03
    from log_record
    where not is_blank(record)
)

select
    * exclude (record) replace (
        case
            when metadata is not distinct from from_json('{}', to_json(litellm_metadata()))
                then try(from_json(json_extract_string(record, '/metadata'), to_json(litellm_metadata())))
            else metadata
        end as metadata
    )
from parsed
