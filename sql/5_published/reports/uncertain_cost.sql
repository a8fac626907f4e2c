-- The part of the report's total that rests on an estimate. One row.
select coalesce(sum(cost), 0) as estimated
from ledger
cross join report_period
where day between first_day and last_day and is_estimated and node is null
