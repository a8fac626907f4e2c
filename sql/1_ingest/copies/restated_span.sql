-- Spans that report a call which another span reports too. One row per such span.
-- A summary gives way to the calls below it. Of a client, a gateway and a server, the outermost is believed.
with recursive spans as (
    select distinct
        request_key,
        parent_key,
        trace,
        reporter,
        started_at,
        is_wrapper,
        outcome = 'counted' as is_call,
        coalesce(input_tokens, 0) + coalesce(output_tokens, 0) as tokens,
        input_tokens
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
),

calls as (
    select
        own.*,
        min(lineage.above) filter (where ancestor.parent_key is null) as root
    from spans as own
    inner join lineage on own.request_key = lineage.request_key
    left join spans as ancestor on lineage.above = ancestor.request_key
    where own.is_call
    group by all
),

nested as (
    select
        parent,
        child
    from lineage
    inner join calls as parent on lineage.above = parent.request_key
    inner join calls as child on lineage.request_key = child.request_key
    where lineage.above <> lineage.request_key
    union all
    -- A collector that keeps only some spans breaks the chain between the two.
    select
        parent,
        child
    from calls as parent
    inner join calls as child on parent.trace = child.trace
    where
        parent.is_wrapper and not child.is_wrapper
        and parent.root <> child.root and parent.started_at <= child.started_at
),

summaries as (
    select
        parent.request_key,
        parent.started_at,
        parent.tokens - sum(child.tokens) filter (where not child.is_wrapper) as tokens_left_over
    from nested
    where child.tokens > 0
    group by parent
    having
        parent.is_wrapper or parent.tokens = 0
        or (parent.tokens = sum(child.tokens) and (count(*) > 1 or min(child.reporter) = parent.reporter))
)

select * from summaries
union all by name
select
    child.request_key,
    child.started_at
from nested
where child.tokens = 0 and parent.tokens > 0 and not parent.is_wrapper
union all by name
select
    calls.request_key,
    calls.started_at
from calls
anti join summaries on calls.request_key = summaries.request_key
where calls.tokens > 0 or calls.parent_key is null
qualify
    calls.reporter <> first_value(calls.reporter) over (
        partition by calls.trace, calls.input_tokens, calls.tokens order by calls.started_at, calls.reporter
    )
