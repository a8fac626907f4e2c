-- One row gives the idle cost that no rate covers and no reservation pays for, by day, cluster, class and resource.
-- Policy may spread it.
with amounts as (
    select * from spare_capacity
    where team = '__idle__'
    union all by name
    select * replace (-actual_cost as cost) from reservation_charge
)

select
    day,
    cluster,
    node_class,
    resource,
    sum(amounts.cost) as cost
from amounts
where not has_rate
group by all
-- Rounding the reserved hours can leave a sum below 0.
having sum(amounts.cost) > 0
