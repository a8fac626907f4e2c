-- Streamed: the allow-list. Nothing of a log reaches the disk but these columns. One row per call.
-- A request counts if it succeeded and is neither a gateway cache hit nor a health check.
with typed as (
    select
        *,
        log_time(started_at) as start_time,
        host_of(api_base) as host,
        try_cast(input_tokens as bigint) as input_count,
        try_cast(cached_tokens as bigint) as cached_count,
        try_cast(output_tokens as bigint) as output_count,
        try_cast(spend as double) as spend_amount,
        case
            when
                lower(status) not in ('', 'success', 'succeeded', 'successful', 'ok', 'completed', 'true', 't', '1')
                and status not like '2__'
                then 'failed'
            when team_id = 'litellm-internal-health-check' then 'health_check'
            when lower(cache_hit) in ('true', 't', '1', 'yes', 'hit', 'semantic hit') then 'cache_hit'
            else 'counted'
        end as outcome
    from log_field
)

select
    file,
    line,
    coalesce(
        start_time is null
        or is_bad_amount(input_tokens, input_count, 1e12)
        or is_bad_amount(cached_tokens, cached_count, 1e12)
        or is_bad_amount(output_tokens, output_count, 1e12)
        or is_bad_amount(spend, spend_amount, 1e9),
        false
    ) as is_malformed,
    request_id is not null as has_id,
    -- A caller can choose the id, so only its hash is kept.
    text_key(coalesce(request_id, concat_ws('/', start_time, input_count, output_count))) as request_key,
    text_key(traced_call) as traced_call,
    text_key(reporter) as reporter,
    start_time as started_at,
    outcome,
    masked(team_id) as team_id,
    case when not is_private(team_alias) or team_id is null then masked(team_alias) end as team_alias,
    case
        when outcome <> 'counted' then null
        when is_private(tags)
            then cast(to_json(list_filter(tag_list(tags), lambda tag: not is_private(tag))) as varchar)
        else tags
    end as tags,
    -- The model of a failed request can be whatever the caller typed.
    case when outcome <> 'failed' then masked(model) end as model,
    model_id,
    nullif(host, '') as api_base_host,
    input_count as input_tokens,
    cached_count as cached_tokens,
    output_count as output_tokens,
    try_cast(reasoning_tokens as bigint) as reasoning_tokens,
    spend_amount / getvariable('spend_divisor') as spend
from typed
