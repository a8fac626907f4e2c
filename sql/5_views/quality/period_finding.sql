-- The findings of the report's days.
select findings.*
from findings
cross join report_period
where day between first_day and last_day
