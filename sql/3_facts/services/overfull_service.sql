-- One row is a service whose readings add up to more than its capacity. Such a day is refused.
select
    service,
    total
from service_day
where is_overfull
