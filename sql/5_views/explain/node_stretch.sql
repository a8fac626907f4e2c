-- The traced hours of each node at one price. One row per node, resource, price and rate of the rate card.
-- `day` is the report's last day on which the node had that price, used or not, so that viewers share a price book.
with charged as (
    select
        cluster,
        node,
        resource,
        unit_price as rate,
        -- A rate hides the node's own price, which then takes the day to find.
        if(has_rate, day, null) as rated_day,
        min(day) as first_day,
        max(day) as last_day,
        sum(traced_hour.hours) as hours,
        sum(traced_hour.cost) as cost
    from traced_hour
    group by all
),

latest as (
    select
        cluster,
        node,
        resource,
        unit_price,
        max(day) as day
    from node_price
    cross join report_period
    where day between first_day and last_day
    group by all
)

select
    node_price.node_class,
    cluster,
    node,
    resource,
    latest.day,
    nullif(charged.rate, unit_price) as card_rate,
    min(charged.first_day) as first_day,
    max(charged.last_day) as last_day,
    sum(charged.hours) as hours,
    sum(charged.cost) as cost
from charged
inner join node_price using (cluster, node, resource)
inner join latest using (cluster, node, resource, unit_price)
where node_price.day = charged.last_day and charged.hours > 0
group by all
