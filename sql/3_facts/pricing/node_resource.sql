-- One row gives the share of a node's cost that one of its resources bears, for each node in service.
-- A service has one resource, whose capacity counts `span` times a day in place of once an hour.
-- Without a split, GPUs take their share of capex. The rest is divided by weights of 0.030 a core and 0.004 a GiB.
with nodes as (
    select
        registered_node.*,
        node_capital.gpu_capex_share
    from registered_node
    inner join node_capital on registered_node.node_id = node_capital.node_id
    where registered_node.is_in_service
    union all by name
    select
        *,
        0 as gpu_capex_share
    from node_rent
),

weighed as (
    select
        node_id,
        (1 - gpu_capex_share) / (0.030 * cpu_cores + 0.004 * ram_gib) as rest,
        coalesce(split_gpu, gpu_capex_share) as gpu_weight,
        coalesce(split_cpu, rest * 0.030 * cpu_cores) as cpu_weight,
        coalesce(split_ram, rest * 0.004 * ram_gib) as ram_weight,
        gpu_weight + cpu_weight + ram_weight as all_weights
    from nodes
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
union all by name
select
    node_id,
    cluster,
    service as node,
    resource,
    price_unit as unit,
    capacity,
    span,
    1 as share
from service_day
