-- One row gives a name's mean reading of a service, over the hours that the meter saw. A file stands for the whole day.
-- Skipped without stored_reading.
with readings as (
    select
        stored_reading.*,
        count(distinct stored_reading.hour) over (partition by stored_reading.service) as hours_read,
        usage_day.finished_hours
    from stored_reading
    cross join usage_day
    where coalesce(epoch_ms(stored_reading.hour) < day_end_ms(usage_day), true)
)

select
    service,
    name,
    min(readings.unit) as unit,
    sorted_sum(readings.quantity) / greatest(hours_read, 1) as quantity,
    if(hours_read = 0, finished_hours, hours_read) as hours_seen
from readings
group by service, name, hours_read, finished_hours
