-- Whether each gateway's log covers the day. One row per day and gateway in use.
select
    run_day.day,
    gateway_source.gateway,
    gateway_source.is_present
from gateway_source
cross join run_day
