-- Streamed: the fields of LiteLLM's spend rows and StandardLoggingPayload records, as text. One row per record.
-- `metadata` may be an object or a string that holds one; read as text, both are the same.
with parsed as (
    select
        file,
        line,
        try(from_json(
            record,
            '{"request_id": "VARCHAR", "id": "VARCHAR", "startTime": "VARCHAR", "status": "VARCHAR",
              "cache_hit": "VARCHAR", "team_id": "VARCHAR", "request_tags": "VARCHAR", "model": "VARCHAR",
              "model_id": "VARCHAR", "api_base": "VARCHAR", "prompt_tokens": "VARCHAR",
              "completion_tokens": "VARCHAR", "spend": "VARCHAR", "response_cost": "VARCHAR", "metadata": "VARCHAR"}'
        )) as fields
    from log_record
    where not is_blank(record)
),

flat as (
    select
        file,
        line,
        unnest(fields)  -- noqa: AL03
    from parsed
),

with_metadata as (
    select
        *,
        try(json_extract_string(metadata, [
            '/user_api_key_team_id',
            '/user_api_key_team_alias',
            '/usage_object/prompt_tokens_details/cached_tokens',
            '/additional_usage_values/cache_read_input_tokens',
            '/usage_object/completion_tokens_details/reasoning_tokens'
        ])) as found
    from flat
)

select
    file,
    line,
    coalesce(nullif(request_id, ''), nullif(id, '')) as request_id,
    starttime as started_at,
    status,
    cache_hit,
    coalesce(nullif(team_id, ''), nullif(found[1], '')) as team_id,
    nullif(found[2], '') as team_alias,
    request_tags as tags,
    nullif(model, '') as model,
    nullif(model_id, '') as model_id,
    api_base,
    prompt_tokens as input_tokens,
    coalesce(found[3], found[4]) as cached_tokens,
    completion_tokens as output_tokens,
    found[5] as reasoning_tokens,
    coalesce(spend, response_cost) as spend,
    cast(null as varchar) as traced_call,
    cast(null as varchar) as reporter
from with_metadata
