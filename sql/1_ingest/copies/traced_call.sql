-- The spans that would count, each with those above it in its trace. One row per span.
with recursive spans as (
    select distinct
        request_key,
        parent_key,
        trace,
        reporter,
        started_at,
        is_wrapper,
        outcome = 'counted' as is_call,
        coalesce(team_id, team_alias) is not null as has_team,
        input_tokens,
        coalesce(input_tokens, 0) + coalesce(output_tokens, 0) as tokens,
        coalesce(spend, 0) as spend
    from staged_request
    cross join fetch_day
    where
        trace is not null and has_id and not is_malformed
        -- The reader looks as far into the files of the days before and after.
        and started_at between fetch_day.day - interval 1 hour and fetch_day.day + interval 25 hour
),

lineage as (
    select
        request_key,
        coalesce(parent_key, request_key) as above
    from spans
    where is_call
    union
    select
        lineage.request_key,
        spans.parent_key as above
    from lineage
    inner join spans on lineage.above = spans.request_key
    where spans.parent_key is not null
)

select
    own.* exclude (is_call),
    hash(own.request_key, own.started_at) as span,
    list(distinct lineage.above) filter (where ancestor.is_call and lineage.above <> own.request_key) as calls_above,
    count(distinct lineage.above) filter (
        where ancestor.is_call and ancestor.tokens > 0 and lineage.above <> own.request_key
    ) as depth,
    min(lineage.above) filter (where ancestor.parent_key is null) as root
from spans as own
inner join lineage on own.request_key = lineage.request_key
left join spans as ancestor on lineage.above = ancestor.request_key
where own.is_call
group by all
