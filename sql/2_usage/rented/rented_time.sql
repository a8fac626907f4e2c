-- For how long each rented node is paid this day. One row per node. Skipped without rented_node.
select
    rented_node.node_id,
    cluster,
    node,
    rented_node.node_class,
    sum(cast(rented_hour.share_present * 3600 as integer)) / 3600 as hours
from rented_node
inner join rented_hour using (cluster, node)
group by all
