-- Rates and reservations that the nodes in service do not match.
with cards as (
    select
        node_class,
        unnest([cluster, null]) as scope,
        0 as reserved,
        capacity_hours / 24 as in_service
    from held_price
    where resource = 'gpu'
    union all
    select
        node_class,
        unnest(if(cluster is null, [null], [cluster, null])) as scope,
        cards as reserved,
        0 as in_service
    from reservation
)

select distinct
    'rate_without_nodes' as code,
    node_class as subject,
    'The rate card has a rate for this class, and no node of it is in service.' as message
from rate_entry
anti join held_price using (node_class)
union all
select
    'reservations_exceed_capacity' as code,
    concat_ws('/', scope, node_class) as subject,
    printf('%g cards are reserved, and %g are in service.', exact_sum(reserved), exact_sum(in_service)) as message
from cards
group by scope, node_class
having exact_sum(reserved) > exact_sum(in_service)
