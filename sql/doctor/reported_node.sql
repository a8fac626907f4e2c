-- One row sets what the cluster reports of a node beside what the register has in service.
with offers as (
    select
        cluster,
        node,
        bool_or(resource <> 'nvidia_com_gpu') as has_other_gpus
    from offered_resource
    group by all
),

signs as (
    select
        cluster,
        node,
        bool_or(is_gpu) as is_gpu
    from gpu_sign
    group by all
),

listed as (
    select
        cluster,
        node,
        max(cpu_cores) as cpu_cores,
        gib(max(ram_bytes)) as ram_gib,
        max(node_label(labels, 'nvidia_com_gpu_product')) as product,
        max(try_cast(node_label(labels, 'nvidia_com_gpu_count') as integer)) as label_count,
        max(gpu_count) as listed_count
    from listed_node
    group by cluster, node
),

with_gpus as (
    select * from node_size
    where is_in_service and gpus > 0
),

sizes as (
    select
        listed.* exclude (label_count, listed_count),
        if(
            with_gpus.node is null,
            coalesce(signs.is_gpu, false),
            offers.node is not null or product is not null or coalesce(listed_count, 0) > 0
        ) as has_gpus,
        -- It is null where only the class can tell cards from replicas. The finding gpu_count_differs then checks it.
        case
            -- Under MIG `single` the count is of instances, and says nothing about cards.
            when product like '%-MIG-%' then null
            when label_count is not null then label_count
            when signs.node is not null and coalesce(listed_count, 0) = 0 then null
            when cluster_source.pod_source = 'opencost' then if(offers.has_other_gpus, null, listed_count)
            when not has_gpus then 0
        end as gpus
    from listed
    inner join cluster_source using (cluster)
    left join offers using (cluster, node)
    left join signs using (cluster, node)
    left join with_gpus using (cluster, node)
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
        false as is_rented,
        (
            select sum(node_price.cost) from node_price
            where node_price.cluster = registered_node.cluster and node_price.node = registered_node.node
        ) as cost
    from registered_node
    where registered_node.is_in_service and registered_node.cpu_cores is not null
    union all
    select
        cluster,
        node,
        rented_node.node_class,
        true as is_rented,
        node_rent.rent as cost
    from rented_node
    left join node_rent using (cluster, node)
)

select
    cluster,
    node,
    sizes.cpu_cores,
    sizes.ram_gib,
    sizes.gpus,
    sizes.product,
    coalesce(sizes.has_gpus, false) as has_gpus,
    cluster_source.pod_source is not null as lists_nodes,
    coalesce(busy.has_workloads, false) as has_workloads,
    sizes.node is not null or busy.node is not null as is_reported,
    booked.node_class,
    coalesce(booked.is_rented, false) as is_rented,
    booked.cost,
    matches(node, cluster_source.ignore_nodes) as is_ignored
from sizes
full join busy using (cluster, node)
full join booked using (cluster, node)
inner join cluster_source using (cluster)
semi join source_hour using (cluster)
