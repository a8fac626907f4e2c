-- The idle cost that no rate covers and no reservation pays for, which policy may spread.
-- One row per day, cluster, class and resource.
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
-- Less is what rounding the reserved hours leaves.
having sum(amounts.cost) > 0
