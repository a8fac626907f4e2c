-- One row is a day for which a bill is read. is_whole says that the bill has all of that day.
select
    name as bill,
    day,
    status = 'complete' as is_whole
from coverage
where kind = 'bill'
