-- One row says how a run of the month ended, by the latest day that knows. A run that was going, and that the next day
-- lacks, has ended in a way that is not known.
with known as (
    select
        day,
        run_key,
        started_ms,
        ended_ms,
        outcome,
        waited_seconds
    from run_state
    union all by name
    select * from later_run
),

runs as (
    select
        run_key,
        max(known.day) as last_day,
        min(known.started_ms) as started_ms,
        arg_min(known.waited_seconds, known.day) as waited_seconds,
        arg_max_null(known.ended_ms, known.day) as ended_ms,
        arg_max(known.outcome, (known.outcome not in ('running', 'unknown'), known.day)) as outcome
    from known
    where run_key is not null
    group by run_key
),

days as (
    select day from day_policy
    union
    select day from later_run
    where run_key is null
)

select
    runs.* exclude (last_day, ended_ms, outcome),
    coalesce(runs.ended_ms, epoch_ms(days.day)) as ended_ms,
    if(runs.outcome = 'running' and days.day is not null, 'unknown', runs.outcome) as outcome
from runs
left join days on runs.last_day + 1 = days.day
