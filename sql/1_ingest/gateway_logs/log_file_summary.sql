-- What each file of a fetch held. One row per file.
select
    staged_request.file,
    count(*) as records,
    count(*) filter (where staged_request.is_malformed) as malformed,
    count(*) filter (where staged_request.is_misdated) as misdated,
    min(staged_request.line, 3) filter (where staged_request.is_malformed) as malformed_lines,
    if(bool_or(outcome = 'counted' and not is_malformed), list_filter([
        if(bool_or(has_id), null, 'request_id'),
        if(count(team_id) > 0, null, 'team_id'),
        if(count(team_alias) > 0, null, 'team_alias'),
        if(count(key_alias) > 0, null, 'key_alias'),
        if(count(user_id) > 0, null, 'user'),
        if(count(model) > 0, null, 'model'),
        if(count(model_id) > 0, null, 'model_id'),
        if(count(cached_tokens) > 0, null, 'cached_tokens'),
        if(count(output_tokens) > 0, null, 'output_tokens'),
        if(count(spend) > 0, null, 'spend')
    ], lambda field: field is not null), null) as unset_fields,
    min(staged_request.started_at) as first_at,
    max(staged_request.started_at) as last_at,
    list(distinct cast(staged_request.started_at as date)) filter (
        where cast(staged_request.started_at as date) <> fetch_day.day
    ) as other_days,
    count(*) filter (where cast(staged_request.started_at as date) = fetch_day.day) as on_day,
    bit_count(
        bit_or(1 << hour(staged_request.started_at)) filter (
            where cast(staged_request.started_at as date) = fetch_day.day
        )
    ) as hours_on_day,
    coalesce(cast(first_at as date) <= fetch_day.day and last_at >= fetch_day.day, true) as reaches_day
from staged_request
cross join fetch_day
group by staged_request.file, fetch_day.day
