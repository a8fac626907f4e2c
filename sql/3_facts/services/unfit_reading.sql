-- One row is a service whose readings are in another unit than it has now, or add up to more than its capacity.
-- Such a day is refused.
select
    service,
    other_unit,
    total
from service_day
where other_unit is not null or is_overfull
