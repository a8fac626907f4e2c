-- What a fetch read and does not store, by outcome, and what it had to guess, by finding. One row per pair of those.
-- A file of the day before or after is searched for the day's records only; the rest of it is tallied on its own day.
with dated as not materialized (
    select
        staged_request.*,
        log_file.is_named_for_day,
        abs(cast(staged_request.started_at as date) - fetch_day.day) as days_off,
        staged_request.is_malformed and (log_file.is_named_for_day or coalesce(days_off, 0) = 0) as is_unread
    from staged_request
    cross join fetch_day
    left join log_file on staged_request.file = log_file.file
    where log_file.file is not null or (days_off = 0 and not staged_request.is_malformed)
),

records as (
    select
        case
            when is_unread then 'malformed'
            when days_off > 0 then 'another_day'
            else 'not_a_model_call'
        end as outcome,
        case
            when is_unread then 'malformed_lines'
            when list_contains(getvariable('days_handed_over'), cast(started_at as date)) then null
            when days_off > 1 and is_named_for_day and dated.outcome = 'counted' then 'requests_misfiled'
        end as code,
        input_tokens,
        output_tokens,
        spend
    from dated
    where is_malformed or (is_other_traffic and link_key is null) or days_off > 0
    union all by name
    select
        if(is_copy, 'copy', null) as outcome,
        case when is_uncertain then 'copies_uncertain' when not is_copy then 'request_ids_reused' end as code,
        input_tokens,
        output_tokens,
        spend
    from repeated_request
    where is_copy or (has_id and number > 1)
    union all by name
    select
        'status_unknown' as code,
        unknown_status,
        input_tokens,
        output_tokens,
        spend
    from day_request
    where unknown_status is not null
)

select
    outcome,
    code,
    array_to_string(list_sort(list(distinct unknown_status) filter (where unknown_status is not null))[:5], ', ')
        as statuses,
    count(*) as requests,
    cast(coalesce(sum(input_tokens), 0) as bigint) as input_tokens,
    cast(coalesce(sum(output_tokens), 0) as bigint) as output_tokens,
    coalesce(exact_sum(spend), 0) as spend
from records
group by outcome, code
