-- The report's days that have been run. One row per day.
select distinct day
from node_price
cross join report_period
where day between first_day and last_day
