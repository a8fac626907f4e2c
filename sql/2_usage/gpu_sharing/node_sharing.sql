-- How a GPU node shares its cards. One row per node and hour.
-- From the class's `sharing`, else the node's labels in that hour, else in its nearest hour, else whole cards.
with seen as (
    select
        cluster,
        name as node,
        epoch_ms(hour) as hour_ms,
        labels
    from stored_asset
    where kind = 'Node'
),

nearest as (
    select
        node_size.node_id,
        day_hour.hour_ms,
        arg_min(seen.labels, [abs(seen.hour_ms - day_hour.hour_ms), seen.hour_ms]) as labels
    from node_size
    cross join day_hour
    left join seen on node_size.cluster = seen.cluster and node_size.node = seen.node
    where node_size.is_in_service and node_size.gpus > 0
    group by node_size.node_id, day_hour.hour_ms
),

plain_requests as (
    select distinct
        cluster,
        node
    from container
    where gpu_hours > 0
),

renamed_requests as (
    select distinct
        cluster,
        node
    from container
    where is_gpu_shared and gpu_hours = 0
),

modes as (
    select
        node_size.cluster,
        node_size.node,
        node_size.gpus,
        nearest.hour_ms,
        nearest.labels,
        node_size.replicas as class_replicas,
        nearest.labels is not null or node_size.replicas is not null as is_known,
        node_label(nearest.labels, 'nvidia_com_gpu_product') as product,
        concat_ws(' ', product, node_size.gpu_model) as card_model,
        greatest(
            coalesce(node_size.replicas, try_cast(node_label(nearest.labels, 'nvidia_com_gpu_replicas') as integer)), 1
        ) as card_replicas,
        -- The strategy `single` is only configured; the product's name shows that MIG is really on.
        if(node_size.replicas is null, regexp_extract(product, '-MIG-(.*)', 1), node_size.mig_profile) as profile,
        coalesce(node_label(nearest.labels, 'nvidia_com_mig_strategy') = 'mixed', false) as is_mixed
    from nearest
    inner join node_size on nearest.node_id = node_size.node_id
)

select
    modes.cluster,
    modes.node,
    modes.hour_ms,
    modes.gpus,
    modes.labels,
    modes.is_known,
    modes.card_model,
    modes.class_replicas,
    modes.card_replicas,
    card_fraction(modes.profile, modes.card_model) / modes.card_replicas as cards_per_gpu,
    modes.card_replicas > 1
    or coalesce(
        modes.class_replicas is null
        and regexp_matches(modes.labels, 'nvidia_com_mig_\w+_replicas"\s*:\s*"([2-9]|\d\d)'),
        false
    )
        as is_time_sliced,
    -- OpenCost counts neither MIG profiles nor nvidia.com/gpu.shared, so only Prometheus knows their holders.
    renamed_requests.node is not null
    or modes.class_replicas is null and (
        modes.is_mixed
        or (
            modes.card_replicas > 1
            and plain_requests.node is null
            and coalesce(modes.product not like '%-SHARED', false)
        )
    ) as needs_requests
from modes
left join plain_requests on modes.cluster = plain_requests.cluster and modes.node = plain_requests.node
left join renamed_requests on modes.cluster = renamed_requests.cluster and modes.node = renamed_requests.node
