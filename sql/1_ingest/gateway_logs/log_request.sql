-- Streamed: One row is a call or another record. These columns are the allow-list: no others reach the disk.
-- A request counts if it is a model call that did not fail, and neither a gateway cache hit nor a health check.
-- Whether a failure with output is charged depends on its model, which matched_request knows.
with typed as (
    select
        *,
        log_time(started_at) as start_time,
        coalesce(try_cast(duration_ms as double), copy_time(log_time(ended_at)) - copy_time(start_time)) as lasted_ms,
        host_of(api_base) as host,
        try_cast(input_tokens as bigint) as input_count,
        try_cast(cached_tokens as bigint) as cached_count,
        try_cast(output_tokens as bigint) as output_count,
        try_cast(spend as double) as spend_amount,
        call_kind(operation) as kind,
        status_kind(status) as status_meaning
    from log_field
),

judged as (
    select
        *,
        -- This is the first reason why the record cannot be read. It is null for a sound record.
        case
            when start_time is null
                then if(is_record, if(started_at <> '', 'started_at', 'no_start'), 'not_a_record')
            -- The clock was never set, or the unit of the time was mistaken.
            when start_time not between '2020-01-01' and getvariable('latest_start') then 'misdated'
            when is_bad_amount(input_tokens, input_count, 1e12) then 'input_tokens'
            when is_bad_amount(cached_tokens, cached_count, 1e12) then 'cached_tokens'
            when is_bad_amount(output_tokens, output_count, 1e12) then 'output_tokens'
            when is_bad_amount(spend, spend_amount, 1e9) then 'spend'
        end as fault,
        coalesce(input_count > 0 or output_count > 0, false) as has_tokens,
        coalesce(spend_amount > 0, false) as has_spend,
        -- A status can be an error's text, which is never kept. So only an unknown one is named, if it is one word.
        if(status_meaning = 'unknown' and not is_other_traffic, status, null) as odd_status,
        -- All the texts are searched at once first, as nearly every record has nothing to mask. Each call of is_private
        -- takes 2 ms to plan, which is why they share the second search too.
        case
            when is_private(concat_ws(' ', team_id, team_alias, tags, model, model_id, odd_status))
                then list_filter(
                    [team_id, team_alias, tags, model, model_id, odd_status], lambda text: is_private(text)
                )
        end as private_texts,
        status_meaning in ('failure', 'rejected') as has_failed,
        case
            when is_other_traffic then 'not_a_model_call'
            when has_failed and coalesce(output_count, 0) = 0 then 'failed'
            -- Where the status says nothing, the usage shows whether a model worked.
            when status_meaning = 'unknown' and not (has_tokens or has_spend) then 'failed'
            when team_id = health_check_team() then 'health_check'
            when lower(cache_hit) in ('true', 't', '1', '1.0', 'yes', 'hit', 'semantic hit') then 'cache_hit'
            when not is_model_call(kind, has_tokens, has_spend) then 'not_a_model_call'
            when has_failed then 'failed'
            else 'counted'
        end as outcome
    from typed
),

-- This is a step of its own, or DuckDB would plan the outcome anew for each mention.
weighed as (
    select
        *,
        -- No text model answers with 0 tokens, so those are stored as unknown.
        outcome = 'counted' and not has_tokens and coalesce(kind = 'text', concat(audio_seconds, images) = '')
            as lacks_usage,
        is_chargeable(outcome, output_count) as may_be_charged,
        case
            when not has_failed or outcome <> 'failed' or may_be_charged or team_id = health_check_team() then false
            else is_timeout(concat_ws(' ', status, error_code))
        end as has_timed_out
    from judged
)

select
    file,
    line,
    fault,
    is_other_traffic,
    case
        when odd_status is null then null
        when list_contains(private_texts, odd_status) then '(a longer text)'
        -- The length is no part of the pattern, which would then take 60 ms to compile.
        when length(trim(status)) <= 32 and regexp_full_match(trim(status), '[\pL\d_.-]+') then trim(status)
        else '(a longer text)'
    end as unknown_status,
    case
        when has_timed_out then 'timed_out'
        when not may_be_charged or status_meaning = 'success' then null
        when status_meaning = 'unknown' then 'unknown'
        when status_meaning = 'rejected' or is_rejection(error_code) then 'rejected'
        else 'broken'
    end as ending,
    request_id is not null as has_id,
    has_id and not is_useless_id(request_id) as trusts_id,
    if(trusts_id, text_key(getvariable('id_source')), null) as id_source,
    -- A caller can choose the id, so only its hash is kept.
    text_key(coalesce(request_id, concat_ws('/', start_time, input_count, output_count))) as request_key,
    role_of(kind, operation) as call_role,
    -- The id of a result links all its reads, as the id of a trace links its spans.
    text_key(case when kind = 'result' and trusts_id then coalesce(result_id, request_id) else trace end) as link_key,
    text_key(parent_id) as parent_key,
    text_key(reporter) as reporter_key,
    if(fault = 'misdated', null, start_time) as started_at,
    outcome,
    masked_if_among(team_id, private_texts) as team_id,
    -- A private alias is dropped if the team's id can name the team.
    case
        when team_id is not null and list_contains(private_texts, team_alias) then null
        else masked_if_among(team_alias, private_texts)
    end as team_alias,
    case
        when not (may_be_charged or has_timed_out) then null
        when list_contains(private_texts, tags)
            then cast(to_json(list_filter(tag_list(tags), lambda tag: not is_private(tag))) as varchar)
        else tags
    end as tags,
    -- Dimensions read these. They are kept apart from `tags`, so that adding a dimension changes no copy and no team.
    case
        when len(getvariable('tag_prefixes')) > 0 and may_be_charged and list_contains(private_texts, weighed.tags)
            then cast(to_json(list_filter(
                list_transform(tag_list(weighed.tags), lambda tag: if(is_private(tag), masked_tag(tag), tag)),
                lambda tag: tag is not null
            )) as varchar)
    end as tags_with_masks,
    case when may_be_charged then masked_detail('key_alias', key_alias) end as key_alias,
    case when may_be_charged then masked_detail('user', user_id) end as user_id,
    -- The model of a request that failed before it reached one can be whatever the caller typed.
    if(outcome = 'failed' and not (may_be_charged or has_timed_out), null, masked_if_among(model, private_texts))
        as model,
    masked_if_among(model_id, private_texts) as model_id,
    nullif(host, '') as api_base_host,
    if(input_count between 0 and 1e12 and not lacks_usage, input_count, null) as input_tokens,
    cached_count as cached_tokens,
    if(output_count between 0 and 1e12 and not lacks_usage, output_count, null) as output_tokens,
    try_cast(reasoning_tokens as bigint) as reasoning_tokens,
    cast(plausible(lasted_ms, 864e5) as bigint) as duration_ms,
    plausible(try_cast(audio_seconds as double), 1e6) as audio_seconds,
    plausible(try_cast(images as bigint), 1e6) as images,
    if(spend_amount between 0 and 1e9, spend_amount, null) / getvariable('spend_divisor') as spend
from weighed
