-- The share of a node's cost that each resource bears. One row per node in service and resource.
-- Without a split, GPUs take their share of capex, and the rest goes by 0.030 a core to 0.004 a GiB.
with weighed as (
    select
        registered_node.*,
        (1 - node_capital.gpu_capex_share) / (0.030 * registered_node.cpu_cores + 0.004 * registered_node.ram_gib)
            as rest,
        coalesce(registered_node.split_gpu, node_capital.gpu_capex_share) as gpu_weight,
        coalesce(registered_node.split_cpu, rest * 0.030 * registered_node.cpu_cores) as cpu_weight,
        coalesce(registered_node.split_ram, rest * 0.004 * registered_node.ram_gib) as ram_weight,
        gpu_weight + cpu_weight + ram_weight as all_weights
    from registered_node
    inner join node_capital on registered_node.node_id = node_capital.node_id
    where registered_node.is_in_service
)

select
    node_capacity.*,
    case node_capacity.resource
        when 'gpu' then weighed.gpu_weight / weighed.all_weights
        when 'cpu' then weighed.cpu_weight / weighed.all_weights
        when 'ram' then weighed.ram_weight / weighed.all_weights
        else 1
    end as share
from node_capacity
inner join weighed on node_capacity.node_id = weighed.node_id
