-- One row is a row of cover_estimate that is set against no row of a bill. Skipped without cover_estimate.
select
    cover_estimate.*,
    coalesce(cover_day.is_awaited, false) as is_awaited
from cover_estimate
left join cover_day using (bill, cover, day)
where cover_estimate.cost <> 0 and not coalesce(cover_day.is_compared, false)
