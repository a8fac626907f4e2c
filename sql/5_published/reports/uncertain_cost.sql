-- The parts of the report's total that rest on a gap or an estimate. One row.
select
    coalesce(sum(cost) filter (where capacity = 'unobserved'), 0) as unobserved,
    coalesce(sum(cost) filter (where team = '__unowned__'), 0) as unowned,
    coalesce(sum(cost) filter (where is_estimated and node is null), 0) as estimated
from ledger
inner join charge_kind using (kind)
cross join report_period
where day between first_day and last_day
