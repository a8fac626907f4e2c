-- How a GPU node shares its cards. One row per node and hour.
-- From the class's `sharing`, else the node's labels, else whole cards.
with plain_requests as (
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
        node_offer.hour_ms,
        node_offer.labels,
        node_size.replicas as class_replicas,
        node_offer.labels is not null or node_size.replicas is not null as is_known,
        node_offer.product,
        node_slices.slices,
        node_offer.devices,
        node_offer.mig_slices,
        concat_ws(' ', product, node_size.gpu_model) as card_model,
        try_cast(node_label(node_offer.labels, 'nvidia_com_gpu_replicas') as integer) as label_replicas,
        greatest(coalesce(node_size.replicas, label_replicas), 1) as card_replicas,
        -- The strategy `single` is only configured; the product's name shows that MIG is really on.
        if(node_size.replicas is null, regexp_extract(product, '-MIG-(.*)', 1), node_size.mig_profile) as profile,
        coalesce(node_label(node_offer.labels, 'nvidia_com_mig_strategy') = 'mixed', false) as is_mixed
    from node_offer
    inner join node_size on node_offer.node_id = node_size.node_id
    inner join node_slices using (cluster, node)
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
    modes.slices,
    profile_slices(modes.profile) is not null as is_mig,
    card_fraction(modes.profile, modes.slices) / modes.card_replicas as cards_per_gpu,
    -- Labels do not show every way of sharing, so they contradict the class's replicas only if they have some.
    modes.devices * cards_per_gpu * if(modes.label_replicas > 1, modes.label_replicas, modes.card_replicas)
        as offered_cards,
    -- That offer, where it is not the class's number of cards. MIG may leave 3 of 7 slices over.
    case
        when modes.mig_slices / coalesce(modes.slices, 7) > modes.gpus then modes.mig_slices / coalesce(modes.slices, 7)
        when is_mig and (modes.product is null or modes.is_mixed) then null
        when is_mig then if(offered_cards between modes.gpus * 0.57 and modes.gpus * 1.001, null, offered_cards)
        when modes.product is null and modes.devices = modes.gpus * modes.card_replicas then null
        when abs(offered_cards - modes.gpus) > 0.001 then offered_cards
    end as other_cards,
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
