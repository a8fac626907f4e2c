-- The days for which each bill is read, and whether it has all of them. One row per bill and day.
select
    name as bill,
    day,
    status = 'complete' as is_whole
from coverage
where kind = 'bill'
