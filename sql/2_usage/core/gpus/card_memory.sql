-- One row gives the memory of one card of a machine with GPUs. It comes from the node's labels, else from the
-- scheduler, else from the card's name.
with clues as (
    select
        node_id,
        coalesce(
            nullif(max(try_cast(node_label(node_offer.labels, 'nvidia_com_gpu_memory') as uinteger)), 0),
            nullif(max(scheduler_memory.mib), 0)
        ) as reported_mib,
        max(concat_ws(' ', node_offer.product, machine_hour.gpu_model)) as model
    from machine_hour
    inner join node_offer using (node_id, hour_ms)
    left join scheduler_memory using (cluster, node, hour_ms)
    group by all
)

select
    node_id,
    coalesce(reported_mib, named_gb(model) * 1024e0) as mib,
    if(
        reported_mib is null,
        printf('Its cards were taken to have %.0f MiB, by name. Export the node label nvidia.com/gpu.memory.', mib),
        null
    ) as assumption
from clues
