-- The 24 hours of the day.
select epoch_ms(usage_day.day) + hours.range * 3600000 as hour_ms
from usage_day
cross join range(24) as hours
