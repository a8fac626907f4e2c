-- Claimed GiB-hours, on the first storage pool that takes the volume's class. One row per container, hour and volume.
with claims as (
    select
        container.container_id,
        container.cluster,
        container.pod_key,
        container.hour_ms,
        container.volumes,
        unnest(json_keys(container.volumes)) as volume
    from container
    semi join good_hour using (cluster, hour_ms)
    where container.cluster in (
        select node_size.cluster from node_size
        where node_size.storage_gib > 0
    )
),

disks as (
    select
        cluster,
        name,
        min(storage_class) as storage_class
    from stored_asset
    where kind = 'Disk'
    group by all
)

select
    claims.cluster,
    node_size.node,
    claims.pod_key,
    claims.hour_ms,
    gib(try_cast(label_value(claims.volumes, replace(claims.volume, '/', '~1') || '/byteHours') as double)) as gib_hours
from claims
left join disks on claims.cluster = disks.cluster and split_part(claims.volume, 'name=', -1) = disks.name
inner join node_size on claims.cluster = node_size.cluster
where node_size.is_in_service and matches(coalesce(disks.storage_class, ''), node_size.storage_classes)
qualify row_number() over (partition by claims.container_id, claims.volume order by node_size.node_id) = 1
