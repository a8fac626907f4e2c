-- One row is the key and start time of a stored request that a new fetch leaves as it is, because the fetch lacks it or
-- knows less of it. A row may be there twice. Skipped without held_request.
with held as not materialized (
    select
        request_key,
        id_source,
        input_tokens,
        output_tokens,
        team_id,
        team_alias,
        outcome,
        copy_time(started_at) as copy_ms
    from held_request
),

left_over as (
    select held.* from held anti join fetched_request using (request_key, copy_ms)
),

-- Only a fetch that lacks some of what is held needs the steps below.
fetched as not materialized (
    select * from fetched_request
    where (select count(*) from left_over) > 0
),

-- A thinner fetch would number requests that look alike differently. Older files have copies without
-- the links that would prove them again.
better_held as (
    select
        fetched.request_key,
        fetched.copy_ms
    from fetched
    semi join left_over on fetched.next_key = left_over.request_key and fetched.copy_ms = left_over.copy_ms
    union all
    select
        request_key,
        copy_ms
    from held
    where outcome = 'copy'
),

arrived as (
    select
        request_key,
        id_source,
        input_tokens,
        output_tokens,
        team_id,
        team_alias,
        outcome,
        unnest(request_links(request_key, copy_ms)) as link
    from fetched
    anti join held using (request_key, copy_ms)
),

gone as (
    select
        *,
        unnest(request_links(request_key, copy_ms)) as link
    from left_over
),

-- A request comes back under another key once its id or tokens are mapped, or a spreadsheet has cut its time.
replaced as (
    select
        gone.request_key,
        gone.copy_ms
    from gone
    inner join arrived using (link)
    where
        coalesce(gone.input_tokens = arrived.input_tokens, true)
        and coalesce(gone.output_tokens = arrived.output_tokens, true)
        and coalesce(gone.team_id = arrived.team_id, gone.team_alias = arrived.team_alias, true)
        and gone.outcome = arrived.outcome
        -- Two ids from the same place are two requests, however alike these are.
        and (gone.request_key = arrived.request_key or coalesce(gone.id_source <> arrived.id_source, true))
)

select
    request_key,
    copy_ms
from better_held
union all
select
    request_key,
    copy_ms
from left_over
anti join replaced using (request_key, copy_ms)
