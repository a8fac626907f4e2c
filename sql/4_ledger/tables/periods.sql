-- How complete the month is. One row.
select
    month,
    status,
    (select count(*) from day_policy) as days_run,
    days_expected
from run_month
