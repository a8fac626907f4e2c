-- Streamed: One row has a call's fields as text, found by the gateway's field mapping. LiteLLM uses litellm_field.
with extracted as (
    select
        file,
        line,
        record is not null as is_record,
        json_extract_string(record, getvariable('pointers')) as found
    from log_call
)

select
    file,
    line,
    is_record,
    mapped(found, 'request_id') as request_id,
    mapped(found, 'started_at') as started_at,
    mapped(found, 'ended_at') as ended_at,
    mapped(found, 'duration_ms') as duration_ms,
    mapped(found, 'status') as status,
    mapped(found, 'error_code') as error_code,
    mapped(found, 'cache_hit') as cache_hit,
    mapped(found, 'team_id') as team_id,
    first_set([mapped(found, 'team_alias'), if(team_id is null, getvariable('default_team_alias'), null)])
        as team_alias,
    mapped(found, 'key_alias') as key_alias,
    mapped(found, 'user') as user_id,
    mapped(found, 'tags') as tags,
    first_set([mapped(found, 'model'), getvariable('default_model')]) as model,
    mapped(found, 'model_id') as model_id,
    mapped(found, 'api_base') as api_base,
    mapped(found, 'input_tokens') as input_tokens,
    mapped(found, 'cached_tokens') as cached_tokens,
    mapped(found, 'output_tokens') as output_tokens,
    mapped(found, 'reasoning_tokens') as reasoning_tokens,
    mapped(found, 'audio_seconds') as audio_seconds,
    mapped(found, 'images') as images,
    mapped(found, 'spend') as spend,
    mapped(found, 'result_id') as result_id,
    mapped(found, 'trace') as trace,
    mapped(found, 'parent_id') as parent_id,
    mapped(found, 'reporter') as reporter,
    mapped(found, 'operation') as operation,
    case
        when getvariable('signs_of_a_call') = [0] then false
        else first_set(list_select(found, getvariable('signs_of_a_call'))) is null
    end as is_other_traffic
from extracted
