-- What each bill covers. One row per day, cover and model or class. A day is compared once the bill has all of it.
-- Skipped without cover_entry.
select
    run_day.day,
    cover_entry.*,
    bill_source.hours_seen = 24 as is_compared
from cover_entry
cross join run_day
inner join bill_source on cover_entry.bill = bill_source.bill
