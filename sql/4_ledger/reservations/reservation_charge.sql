-- One row says what a team pays for cards that it reserved and nobody held, by day, cluster and class. The price is the
-- cards' rate, else the mean price of those hours.
with summed as (
    select
        day,
        cluster,
        node_class,
        resource,
        team,
        unit,
        has_rate,
        as_quantity(sum(hours)) as quantity,
        as_price(sum(reserved_capacity.actual_cost) / sum(hours)) as actual_price,
        if(has_rate, max(reserved_capacity.unit_price), actual_price) as price
    from reserved_capacity
    group by day, cluster, node_class, resource, team, unit, has_rate
    having quantity > 0
)

select
    * exclude (price, actual_price),
    price as unit_price,
    priced(quantity, price) as cost,
    priced(quantity, actual_price) as actual_cost
from summed
