-- Every node that the cluster reports or the price book has in service, side by side. One row per node.
with sizes as (
    select
        cluster,
        lower(name) as node,
        max(cpu_cores) as cpu_cores,
        gib(max(ram_bytes)) as ram_gib,
        max(node_label(labels, 'nvidia_com_gpu_product')) as product,
        -- Under MIG `single` the count is of instances, and says nothing about cards.
        if(product like '%-MIG-%', null, max(gpu_count)) as gpus
    from stored_asset
    where kind = 'Node'
    group by cluster, lower(name)
),

busy as (
    select distinct
        cluster,
        node,
        true as has_workloads
    from container
    where is_pod and node is not null
),

booked as (
    select
        registered_node.cluster,
        registered_node.node,
        registered_node.node_class,
        registered_node.gpus,
        registered_node.cpu_cores,
        registered_node.ram_gib,
        (
            select sum(node_price.cost) from node_price
            where node_price.cluster = registered_node.cluster and node_price.node = registered_node.node
        ) as cost
    from registered_node
    where registered_node.is_in_service and registered_node.storage_gib is null
)

select
    cluster,
    node,
    sizes.cpu_cores,
    sizes.ram_gib,
    sizes.gpus,
    sizes.product,
    coalesce(busy.has_workloads, false) as has_workloads,
    sizes.node is not null or busy.node is not null as is_reported,
    booked.node_class,
    booked.cost,
    matches(node, cluster_source.ignore_nodes) as is_ignored
from sizes
full join busy using (cluster, node)
full join booked using (cluster, node)
inner join cluster_source using (cluster)
semi join source_hour using (cluster)
