-- Streamed: named_holding on the report's days. It has the columns of traced_hour.
select
    named_holding.*,
    cost <> actual_cost as has_rate
from named_holding
cross join report_period
where day between first_day and last_day
