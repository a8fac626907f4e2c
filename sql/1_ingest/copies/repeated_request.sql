-- One row is a record that shares its key with another. It is numbered among the requests of its key and start.
-- Records with one id are separate requests if their prompt size or caller differs. Without an id that can be trusted,
-- any difference makes them so: equal lines in one file are separate requests, and equal lines in two files are copies.
-- What is stored only for a dimension tells no requests apart, so that adding one changes no count.
-- Skipped without shared_key.
with described as (
    select
        *,
        coalesce(team_id, team_alias) as caller,
        to_json([
            outcome, team_id, team_alias, tags, model, model_id, api_base_host,
            concat(input_tokens, '/', cached_tokens, '/', output_tokens, '/', spend)
        ]) as content
    from day_request
    semi join shared_key using (request_key)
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
),

-- A second file can have a request with another start, as after a spreadsheet cut the time. The finer one is kept.
retimed as (
    select
        request_key,
        content,
        copy_ms,
        number,
        list(file) as files,
        (copy_ms % 60000 = 0, copy_ms % 1000 = 0, copy_ms) as coarseness
    from numbered
    where trusts_id and outcome = 'counted' and call_role is distinct from 'result'
    group by request_key, content, copy_ms, number
),

twins as (
    select distinct
        twin.request_key,
        twin.copy_ms,
        twin.number,
        true as is_twin
    from retimed as twin
    inner join retimed as kept using (request_key, content)
    where
        kept.copy_ms between twin.copy_ms - 60000 and twin.copy_ms + 60000
        and kept.coarseness < twin.coarseness and not list_has_any(kept.files, twin.files)
)

select
    row_id,
    input_tokens,
    output_tokens,
    spend,
    number,
    has_id and number > 1 as reuses_id,
    max(number) over (partition by request_key, copy_ms) as requests,
    row_number() over best_first > 1 or is_twin is true as is_copy,
    -- Nothing proves these to be copies, or they differ from the record that is kept.
    is_copy and (outcome = 'counted' or spend > 0) and (
        not trusts_id or is_twin
        or output_tokens <> first_value(output_tokens) over best_first
        or abs(spend - first_value(spend) over best_first) > spend * 1e-6
    ) as is_uncertain
from numbered
left join twins using (request_key, copy_ms, number)
window best_first as (
    partition by request_key, copy_ms, number
    order by
        outcome = 'counted' desc, output_tokens desc, input_tokens desc, spend desc, cached_tokens desc,
        team_alias asc, team_id asc, model_id asc, model asc, api_base_host asc, tags asc, outcome asc,
        ending asc, user_id asc, key_alias asc, tags_with_masks asc, duration_ms desc, audio_seconds desc, images desc
)
