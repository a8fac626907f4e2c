-- What can be found from one day alone. One row per day, code and subject.
with found as (
    select * from price_finding
    union all by name
    select * from allocation_finding
    union all by name
    select * from gpu_finding
    union all by name
    select * from gateway_finding
)

select
    run_day.day,
    found.code,
    found.subject,
    found.message,
    as_money(found.amount) as amount,
    coalesce(found.currency, run_day.currency) as currency
from found
cross join run_day
