-- What a node has, and the share of its cost that each resource bears. One row per node in service and resource.
-- Without a split, GPUs take their share of capex, and the rest goes by 0.030 a core to 0.004 a GiB.
with weighed as (
    select
        book_node.*,
        (1 - node_capital.gpu_capex_share) / (0.030 * book_node.cpu_cores + 0.004 * book_node.ram_gib) as rest,
        coalesce(book_node.split_gpu, node_capital.gpu_capex_share) as gpu_weight,
        coalesce(book_node.split_cpu, rest * 0.030 * book_node.cpu_cores) as cpu_weight,
        coalesce(book_node.split_ram, rest * 0.004 * book_node.ram_gib) as ram_weight,
        gpu_weight + cpu_weight + ram_weight as all_weights
    from book_node
    inner join node_capital on book_node.node_id = node_capital.node_id
    where book_node.is_in_service
),

resources as (
    select
        node_id,
        cluster,
        node,
        unnest(['gpu', 'cpu', 'ram', 'storage']) as resource,
        unnest(['GPU-Hours', 'Core-Hours', 'GiB-Hours', 'GiB-Hours']) as unit,
        unnest([gpus, cpu_cores, ram_gib, storage_gib]) as capacity,
        unnest([gpu_weight / all_weights, cpu_weight / all_weights, ram_weight / all_weights, 1]) as share
    from weighed
)

select
    node_id,
    cluster,
    node,
    resource,
    unit,
    as_quantity(capacity) as capacity,
    share
from resources
where capacity > 0
