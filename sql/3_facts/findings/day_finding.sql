-- One row is a finding, by day, code and subject, that one day alone can show.
with found as (
    select * from price_finding
    union all by name
    select * from rate_finding
    union all by name
    select * from allocation_finding
    union all by name
    select * from account_finding
    union all by name
    select * from gpu_finding
    union all by name
    select * from log_finding
    union all by name
    select * from gateway_finding
    union all by name
    select * from engine_finding
    union all by name
    select * from bill_finding
    union all by name
    select * from service_finding
)

select
    run_day.day,
    found.code,
    found.subject,
    found.message,
    -- Gateways log spend in US dollars.
    as_money(coalesce(found.amount, found.spend * coalesce(run_day.usd_rate, 1))) as amount,
    if(found.spend is not null and run_day.usd_rate is null, 'USD', run_day.currency) as currency
from found
cross join run_day
