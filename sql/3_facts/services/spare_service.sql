-- One row gives the part of a service that no team has: idle, or unobserved for the hours that its meter did not see.
-- Skipped without service_entry.
with used as (
    select
        resource,
        sum(priced_quantity) as quantity
    from service_use
    group by resource
),

kinds as (
    select
        node_price.*,
        service_day.counted_unit,
        service_day.multiple,
        as_quantity(service_day.capacity * service_day.seen_span) as seen,
        unnest(['Idle', 'Unobserved']) as kind,
        unnest(['__idle__', '__unobserved__']) as team,
        as_quantity(unnest([seen - coalesce(used.quantity, 0), node_price.capacity_hours - seen])) as quantity
    from service_day
    inner join node_price using (resource)
    left join used using (resource)
)

select
    day,
    cluster,
    node,
    resource,
    counted_unit as unit,
    node_class,
    false as has_rate,
    as_price(kinds.unit_price / multiple) as unit_price,
    kind,
    team,
    as_quantity(quantity * multiple) as hours,
    priced(quantity, kinds.unit_price) as cost
from kinds
where quantity <> 0
