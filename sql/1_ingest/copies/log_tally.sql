-- One row counts records that a fetch read and does not store, by outcome, or had to guess about, by finding.
-- A file of the day before or after is searched for the day's records only; the rest of it is tallied on its own day.
with dated as (
    select
        *,
        abs(day - getvariable('fetch_day')) as days_off,
        fault is not null and (getvariable('files_are_named_for_day') or coalesce(days_off, 0) = 0) as is_unread
    from staged_hour
    where list_contains(getvariable('own_files'), file) or (days_off = 0 and fault is null)
),

tallied as (
    select
        case
            when is_unread then 'malformed'
            when days_off > 0 then 'another_day'
            else 'not_a_model_call'
        end as outcome,
        case
            when is_unread then 'malformed_lines'
            when list_contains(getvariable('days_handed_over'), day) then null
            when days_off > 1 and getvariable('files_are_named_for_day') and dated.outcome = 'counted'
                then 'requests_misfiled'
        end as code,
        records,
        input_tokens,
        output_tokens,
        spend
    from dated
    where fault is not null or (is_other_traffic and not is_linked) or days_off > 0
    union all by name
    select
        if(is_copy, 'copy', null) as outcome,
        case when is_uncertain then 'copies_uncertain' when not is_copy then 'request_ids_reused' end as code,
        1 as records,
        input_tokens,
        output_tokens,
        exact(spend) as spend
    from repeated_request
    where is_copy or reuses_id
    union all by name
    select
        'status_unknown' as code,
        unknown_status,
        records,
        input_tokens,
        output_tokens,
        spend
    from dated
    where unknown_status is not null and days_off = 0 and fault is null
)

select
    outcome,
    code,
    nullif(array_to_string(list_sort(list_distinct(list(unknown_status)))[:5], ', '), '') as statuses,
    cast(sum(records) as bigint) as requests,
    cast(coalesce(sum(input_tokens), 0) as bigint) as input_tokens,
    cast(coalesce(sum(output_tokens), 0) as bigint) as output_tokens,
    cast(coalesce(sum(spend), 0) as double) as spend
from tallied
group by outcome, code
