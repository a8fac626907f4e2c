-- GPU nodes whose cards may be held through DRA, so that only an exporter can say who holds them. One row per node.
with silent as (
    -- kube-state-metrics has the node's capacity, and no GPU is in it.
    select
        cluster,
        node
    from kube_node
    inner join node_size using (cluster, node)
    semi join node_slices using (cluster, node)
    anti join offered_resource using (cluster, node)
    anti join held_device using (cluster, node)
    anti join slurm_cluster using (cluster)
    where
        kube_node.cpu_cores is not null and kube_node.gpu_count is null
        and node_size.is_in_service and node_size.replicas is null
        and coalesce(list_max(list_transform(node_size.gpu_resources, lambda size: size['cards'])), 0) = 0
),

signs as (
    select
        cluster,
        node,
        true as names_claims
    from claim_series
    union by name
    select
        cluster,
        node,
        true as has_claims
    from pod_claim
    union by name
    select
        *,
        true as offers_nothing
    from silent
)

select
    cluster,
    node,
    count(signs.names_claims) > 0 as names_claims,
    count(signs.has_claims) > 0 as has_claims,
    count(signs.offers_nothing) > 0 as offers_nothing
from signs
group by cluster, node
