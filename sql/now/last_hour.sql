-- The one row is the last hour that is over.
select
    day_end_ms(usage_day) - 3600000 as hour_ms,
    day_end_ms(usage_day) as end_ms,
    idle_below,
    idle_minutes
from usage_day
