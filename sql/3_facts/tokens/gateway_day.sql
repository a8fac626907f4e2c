-- One row says whether the log of a gateway in use covers a day.
select
    run_day.day,
    gateway_source.gateway,
    gateway_source.is_present
from gateway_source
cross join run_day
