-- One row sums a fetch's records of one file, hour and kind. The summary and the tally both read these sums.
select
    file,
    date_trunc('hour', started_at) as hour_start,
    fault,
    outcome,
    unknown_status,
    is_other_traffic,
    link_key is not null as is_linked,
    cast(hour_start as date) as day,
    count(*) as records,
    min(line, 3) as first_lines,
    min(started_at) as first_at,
    max(started_at) as last_at,
    sum(input_tokens) as input_tokens,
    sum(output_tokens) as output_tokens,
    sum(exact(spend)) as spend,
    [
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
    ] as unset_fields
from staged_request
group by file, hour_start, fault, outcome, unknown_status, is_other_traffic, is_linked
