-- The share of each resource's hours that was held or reserved on the report's days. One row per class and resource.
-- Time that nobody saw is left out.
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
    node_class,
    resource,
    sum(charged_hours) / nullif(sum(observed_hours), 0) as share,
    sum(hours.observed_hours) as all_hours,
    min(day) as since,
    max(day) as until,
    count(distinct day) as days
from hours
cross join report_period
where day between first_day and last_day
group by all
