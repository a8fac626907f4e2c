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
        select book_node.cluster from book_node
        where book_node.storage_gib > 0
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
    book_node.node,
    claims.pod_key,
    claims.hour_ms,
    gib(try_cast(label_value(claims.volumes, replace(claims.volume, '/', '~1') || '/byteHours') as double)) as gib_hours
from claims
left join disks on claims.cluster = disks.cluster and split_part(claims.volume, 'name=', -1) = disks.name
inner join book_node on claims.cluster = book_node.cluster
where book_node.is_in_service and matches(coalesce(disks.storage_class, ''), book_node.storage_classes)
qualify row_number() over (partition by claims.container_id, claims.volume order by book_node.node_id) = 1
