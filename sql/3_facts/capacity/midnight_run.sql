-- One row is a run of the day that reaches over a midnight, so that another month may need to know how it ended.
select
    day,
    run_key,
    ended_ms,
    outcome
from run_state
where ended_ms is null or outcome = 'unknown' or started_ms <= epoch_ms(day) + 60000
