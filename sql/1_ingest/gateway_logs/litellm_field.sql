-- Streamed: One row has the fields of a LiteLLM spend row or StandardLoggingPayload record, as text.
select
    file,
    line,
    is_record,
    coalesce(nullif(request_id, ''), nullif(id, '')) as request_id,
    starttime as started_at,
    endtime as ended_at,
    cast(null as varchar) as duration_ms,
    -- The proxy's own poll is the one read of a background response that carries its cost.
    if(
        metadata.internal_call_origin = 'background_response_cost_poll' or ends_with(request_id, '_background_cost'),
        'background_response',
        nullif(call_type, '')
    ) as operation,
    false as is_other_traffic,
    status,
    coalesce(metadata.error_information.error_code, error_information.error_code) as error_code,
    cache_hit,
    coalesce(nullif(team_id, ''), nullif(metadata.user_api_key_team_id, '')) as team_id,
    nullif(metadata.user_api_key_team_alias, '') as team_alias,
    nullif(metadata.user_api_key_alias, '') as key_alias,
    -- This is the key's owner, whom the proxy has checked. `end_user` is whatever the caller typed.
    coalesce(nullif(litellm_row.user, ''), nullif(metadata.user_api_key_user_id, '')) as user_id,
    request_tags as tags,
    nullif(model, '') as model,
    nullif(model_id, '') as model_id,
    api_base,
    prompt_tokens as input_tokens,
    coalesce(
        metadata.usage_object.prompt_tokens_details.cached_tokens,
        metadata.additional_usage_values.cache_read_input_tokens
    ) as cached_tokens,
    completion_tokens as output_tokens,
    metadata.usage_object.completion_tokens_details.reasoning_tokens,
    metadata.usage_object.seconds as audio_seconds,
    metadata.usage_object.output_image_count as images,
    coalesce(spend, response_cost) as spend,
    -- The table adds a suffix to the id of a result, and the callbacks do not.
    case
        when ends_with(request_id, '_cost') then regexp_replace(request_id, '_(batch|background)_cost$', '')
    end as result_id,
    cast(null as varchar) as trace,
    cast(null as varchar) as parent_id,
    cast(null as varchar) as reporter
from litellm_row
