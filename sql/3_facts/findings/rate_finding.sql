-- One row is a finding on a rate or a reservation that the nodes in service do not match. A day without any node of a
-- rented class is normal.
with cards as (
    select
        node_class,
        unnest([cluster, null]) as scope,
        0 as reserved,
        node_capacity.capacity as in_service
    from held_price
    inner join node_capacity using (cluster, node, resource)
    where resource = 'gpu'
    union all
    select
        node_class,
        unnest(if(cluster is null, [null], [cluster, null])) as scope,
        cards as reserved,
        0 as in_service
    from reservation
),

rated as (
    select node_class from rate_entry
    union
    select node_class from level_rate
)

select distinct
    'rate_without_nodes' as code,
    node_class as subject,
    'The rate card has a rate for this class, and no node of it is in service.' as message
from rated
anti join held_price using (node_class)
anti join rented_class using (node_class)
union all
select
    'reservations_exceed_capacity' as code,
    concat_ws('/', scope, node_class) as subject,
    printf('%g cards are reserved, and %g are in service.', exact_sum(reserved), exact_sum(in_service)) as message
from cards
group by scope, node_class
having
    exact_sum(reserved) > exact_sum(in_service)
    and (exact_sum(in_service) > 0 or node_class not in (select rented_class.node_class from rented_class))
