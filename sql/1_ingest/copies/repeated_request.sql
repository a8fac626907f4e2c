-- The records that share their key with another, each numbered among the requests of its key and start.
-- Under one id, another prompt size or caller is another request. Without an id that can be trusted, any difference
-- is; equal lines in one file are separate requests, and equal lines in two files are copies.
-- What is stored only for a dimension tells no requests apart, so that adding one changes no count.
with shared_keys as (
    select request_key from day_request
    group by request_key
    having count(*) > 1
),

described as (
    select
        *,
        coalesce(team_id, team_alias) as caller,
        to_json([
            outcome, team_id, team_alias, tags, model, model_id, api_base_host,
            concat(input_tokens, '/', cached_tokens, '/', output_tokens, '/', spend)
        ]) as content
    from day_request
    semi join shared_keys using (request_key)
),

identified as (
    select
        *,
        case
            when not trusts_id
                then concat(content, row_number() over (partition by request_key, copy_ms, content, file order by line))
            -- A failed attempt, or a record without usage, is an earlier state of a request.
            when outcome = 'counted' and input_tokens > 0
                then concat(
                    input_tokens, '/',
                    coalesce(caller, min(caller) over (partition by request_key, copy_ms, input_tokens))
                )
        end as request
    from described
),

numbered as (
    select
        *,
        if(request is null, 1, dense_rank() over (partition by request_key, copy_ms order by request)) as number
    from identified
)

select
    * exclude (caller, content, request),
    max(number) over (partition by request_key, copy_ms) as requests,
    row_number() over best_first > 1 as is_copy,
    -- Nothing proves these to be copies, or they differ from the record that is kept.
    is_copy and (outcome = 'counted' or spend > 0) and (
        not trusts_id
        or output_tokens <> first_value(output_tokens) over best_first
        or abs(spend - first_value(spend) over best_first) > spend * 1e-6
    ) as is_uncertain,
    -- The same in all but the start, which a spreadsheet may have cut to the minute.
    copy_ms - lag(copy_ms) over (partition by request_key, content order by copy_ms) between 1 and 60000
    and outcome = 'counted' as has_twin
from numbered
window best_first as (
    partition by request_key, copy_ms, number
    order by
        outcome = 'counted' desc, output_tokens desc, input_tokens desc, spend desc, cached_tokens desc,
        team_alias asc, team_id asc, model_id asc, model asc, api_base_host asc, tags asc, outcome asc,
        user_id asc, key_alias asc, tags_with_masks asc
)
