-- The one row says how complete the month is.
select
    month,
    status,
    (select count(*) from day_policy) as days_run,
    days_expected,
    (select cast(coalesce(sum(day_policy.finished_hours), 0) as bigint) from day_policy) as hours_run
from run_month
