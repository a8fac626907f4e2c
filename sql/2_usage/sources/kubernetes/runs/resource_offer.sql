-- One row is a GPU resource that nodes of a cluster offer, with their kinds of card and the cards that one unit takes.
select
    cluster,
    offered_resource.resource,
    list(distinct card_kind(node_size) order by card_kind(node_size)) as kinds,
    -- A node that offers more units than it has cards divides them.
    max(coalesce(
        stated_cards(node_size.gpu_resources, offered_resource.resource),
        least(
            card_fraction(offered_resource.resource, card_slices(node_size.gpu_model)),
            node_size.gpus / offered_resource.amount
        )
    )) as cards_each
from offered_resource
inner join node_size using (cluster, node)
where node_size.is_in_service and node_size.gpus > 0
group by all
