-- The hours of each resource that could be charged, and that were. One row per day of the report, class and resource.
-- Time that nobody saw is in neither.
with hours as (
    select
        day,
        node_class,
        resource,
        capacity_hours as observed_hours,
        0 as charged_hours
    from node_price
    union all
    select
        day,
        coalesce(node_price.node_class, ledger.reserved_class) as node_class,
        resource,
        if(charge_kind.capacity = 'unobserved', -ledger.quantity, 0) as observed_hours,
        if(charge_kind.capacity = 'unobserved', 0, ledger.quantity) as charged_hours
    from ledger
    inner join charge_kind using (kind)
    left join node_price using (day, cluster, node, resource)
    where charge_kind.capacity in ('held', 'unobserved') or ledger.reserved_class is not null
)

select
    day,
    node_class,
    resource,
    sum(observed_hours) as observed_hours,
    sum(charged_hours) as charged_hours
from hours
cross join report_period
where day between first_day and last_day
group by all
