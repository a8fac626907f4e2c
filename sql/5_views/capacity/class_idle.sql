-- Streamed: idle_cost with each row's class.
select
    idle_cost.*,
    node_price.node_class
from idle_cost
inner join node_price using (day, cluster, node, resource)
