-- The days that a bill has in full. One row per day, cover and model or class. Skipped without day_cover.
-- Services are billed with different delays, and a cost API gives an empty day for one that it has not added up yet.
-- So the days after a cover's last use are awaited, unless one of its rows may be for them.
with reach as (
    select
        bill,
        cover,
        max(day) filter (where coalesce(category = 'Usage', true)) as last_day
    from booked_bill
    where treatment = 'covered'
    group by all
    having bool_and(if(coalesce(category = 'Usage', true), not spans_days, category in ('Tax', 'Credit')))
)

select
    day_cover.* exclude (is_compared),
    coalesce(day_cover.day > reach.last_day, false) as is_awaited
from day_cover
left join reach using (bill, cover)
where day_cover.is_compared
