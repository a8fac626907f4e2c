-- One row says what a team has of a service and pays for it, by day and the name that it was read under.
-- Skipped without meter_reading.
with levels as (
    select
        service,
        reading_owner.team,
        reading_owner.named_team,
        min(reading_owner.rule) as rule,
        sum(as_quantity(reading_owner.quantity / service_day.batch)) as level,
        sum(level) over (partition by service order by reading_owner.named_team) as level_so_far
    from reading_owner
    inner join service_day using (service)
    group by service, reading_owner.team, reading_owner.named_team
)

select
    node_price.day,
    node_price.cluster,
    node_price.node,
    node_price.resource,
    levels.team,
    levels.named_team,
    levels.rule,
    service_day.counted_unit as unit,
    as_price(node_price.unit_price / service_day.multiple) as unit_price,
    -- Rounding the running sum, not each row, keeps a full service at exactly its capacity.
    as_quantity(levels.level_so_far * service_day.seen_span)
    - as_quantity((levels.level_so_far - levels.level) * service_day.seen_span) as priced_quantity,
    as_quantity(priced_quantity * service_day.multiple) as quantity,
    priced(priced_quantity, node_price.unit_price) as cost
from levels
inner join service_day using (service)
inner join node_price using (resource)
where priced_quantity > 0
