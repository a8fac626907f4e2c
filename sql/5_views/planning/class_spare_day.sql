-- The card-hours that nobody held or paid for as a reservation. One row per day of the report and class that has some.
select
    day,
    coalesce(node_price.node_class, ledger.reserved_class) as node_class,
    sum(if(ledger.reserved_class is null, ledger.quantity, -ledger.quantity)) as unallocated_hours
from ledger
cross join report_period
inner join charge_kind using (kind)
left join node_price using (day, cluster, node, resource)
where
    (charge_kind.capacity = 'idle' or ledger.reserved_class is not null) and resource = 'gpu'
    and ledger.quantity is not null and day between report_period.first_day and report_period.last_day
group by all
