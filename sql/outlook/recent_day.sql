-- The days of this month and the one before that were run. A team without rows on one of them cost 0.
select
    day,
    isodow(day) > 5 as is_weekend
from recent_entry
group by day
