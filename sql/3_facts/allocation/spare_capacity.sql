-- One row gives the capacity that no workload held, by day, node, resource and kind. It is idle, or unobserved where a
-- source was blind. It stays at cost under a rate card.
with held as (
    select
        cluster,
        node,
        resource,
        sum(hours) as hours
    from holding
    group by all
),

hourly as (
    select
        cluster,
        node,
        resource,
        as_quantity(sum(capacity_hours - held_hours - unobserved_hours)) as idle_hours,
        bool_or(unobserved_hours > 0) as has_gap
    from resource_hour
    group by all
),

divided as (
    select
        held_price.*,
        held_price.capacity_hours - coalesce(held.hours, 0) as spare_hours,
        if(hourly.has_gap, least(hourly.idle_hours, spare_hours), spare_hours) as idle_hours
    from held_price
    inner join hourly using (cluster, node, resource)
    left join held using (cluster, node, resource)
),

kinds as (
    select
        day,
        cluster,
        node,
        resource,
        unit,
        node_class,
        has_rate,
        actual_price as unit_price,
        unnest(['Idle', 'Unobserved']) as kind,
        unnest(['__idle__', '__unobserved__']) as team,
        as_quantity(unnest([idle_hours, spare_hours - idle_hours])) as hours
    from divided
)

select
    *,
    priced(hours, unit_price) as cost
from kinds
where hours <> 0
union all by name
select * from spare_service
