-- One row says over which quantity a service's cost of the day is divided: its capacity, else all that was read, else
-- the day itself. A level counts for `span` days, of which the meter saw `seen_span`.
-- A large service is priced by the million. The ledger still counts in counted_unit, and a price is for `multiple`.
-- Skipped without service_entry.
with totals as (
    select
        service_entry.*,
        coalesce(sorted_sum(meter_reading.quantity), 0) as total,
        coalesce(max(meter_reading.hours_seen), 0) as hours_seen,
        count(meter_reading.service) as records,
        min(meter_reading.unit) filter (where lower(meter_reading.unit) <> lower(service_entry.unit)) as other_unit,
        -- A price has 12 places, which is too coarse for one of billions of bytes.
        cast(10 ** (6 * floor(log10(greatest(service_entry.capacity, total, 10) / 10) / 6)) as bigint)
            as batch
    from service_entry
    left join meter_reading using (service)
    group by service_entry.node_id, service, service_entry.unit, service_entry.is_total, service_entry.capacity
),

levels as (
    select
        service,
        sum(as_quantity(meter_reading.quantity / totals.batch)) as level
    from meter_reading
    inner join totals using (service)
    group by service
),

sized as (
    select
        totals.*,
        nullif(greatest(as_quantity(totals.capacity / totals.batch), levels.level), 0) as size,
        totals.is_total and size is not null as is_whole
    from totals
    left join levels using (service)
)

select
    run_day.day,
    sized.node_id,
    '__none__' as cluster,
    sized.service,
    'service/' || sized.service as resource,
    if(sized.size is null, 'Days', sized.unit || if(sized.is_total, '', '-Days')) as one_unit,
    concat_ws(' ', nullif(sized.batch, 1), one_unit) as price_unit,
    least(sized.batch, 1000000) as multiple,
    concat_ws(' ', nullif(sized.batch // multiple, 1), one_unit) as counted_unit,
    as_quantity(coalesce(sized.size, 1)) as capacity,
    if(sized.is_whole, 1, day_share(run_day)) as span,
    if(sized.is_whole, sized.hours_seen / run_day.finished_hours, sized.hours_seen / 24) as seen_span,
    sized.batch,
    sized.total,
    sized.other_unit,
    coalesce(sized.total > sized.capacity * (1 + 1e-9), false) as is_overfull,
    sized.hours_seen,
    sized.records
from sized
cross join run_day
