-- One row gives the part of a service that no team has: idle, or unobserved for the hours that its meter did not see.
-- Skipped without service_entry.
with used as (
    select
        resource,
        sum(quantity) as quantity
    from service_use
    group by resource
),

kinds as (
    select
        node_price.*,
        as_quantity(service_day.capacity * service_day.seen_span) as seen,
        unnest(['Idle', 'Unobserved']) as kind,
        unnest(['__idle__', '__unobserved__']) as team,
        as_quantity(unnest([seen - coalesce(used.quantity, 0), node_price.capacity_hours - seen])) as hours
    from service_day
    inner join node_price using (resource)
    left join used using (resource)
)

select
    day,
    cluster,
    node,
    resource,
    unit,
    node_class,
    false as has_rate,
    unit_price,
    kind,
    team,
    hours,
    priced(hours, unit_price) as cost
from kinds
where hours <> 0
