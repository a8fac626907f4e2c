-- What a GPU node offers to pods, by its labels: those of the hour, else of the nearest hour that has NVIDIA's.
-- One row per node and hour.
with seen as (
    select * from listed_node
    where labels <> 'null'
),

nearest as (
    select
        node_size.node_id,
        day_hour.hour_ms,
        arg_min(seen, (not contains(seen.labels, 'nvidia_com_gpu_product'), nearness(seen.hour_ms, day_hour.hour_ms)))
            as asset
    from node_size
    cross join day_hour
    left join seen on node_size.cluster = seen.cluster and node_size.node = seen.node
    where node_size.is_in_service and node_size.gpus > 0
    group by node_size.node_id, day_hour.hour_ms
),

counted as (
    select
        node_id,
        hour_ms,
        asset.labels,
        node_label(asset.labels, 'nvidia_com_gpu_product') as product,
        -- Cards, but MIG instances under the strategy `single`. Without the label, whatever pods can request.
        nullif(coalesce(try_cast(node_label(asset.labels, 'nvidia_com_gpu_count') as double), asset.gpu_count), 0)
            as devices
    from nearest
)

select
    *,
    coalesce(
        devices * profile_slices(regexp_extract(product, '-MIG-(.*)', 1)),
        list_sum(list_transform(
            list_filter(json_keys(labels), lambda name: regexp_matches(name, 'nvidia_com_mig_\w+_count$')),
            lambda name: profile_slices(name) * try_cast(label_value(labels, name) as integer)
        ))
    ) as mig_slices
from counted
