-- Signs that Slurm and Kubernetes tell of the same cards, and that we could not join them.
-- One row per code and node or cluster.
with slurm_nodes as (
    select * from node_size
    semi join slurm_cluster using (cluster)
    where is_in_service and storage_classes is null
),

-- Two clusters of one kind often have names in common. One of Slurm and one of Kubernetes rarely do.
-- Only a name with its domain shows that the machine is the same.
twins as (
    select
        slurm_nodes.cluster,
        slurm_nodes.node,
        min(other.cluster) as other_cluster,
        bool_or(slurm_nodes.node = other.node and contains(other.node, '.')) as is_same
    from slurm_nodes
    inner join node_size as other
        on short_name(slurm_nodes.node) = short_name(other.node) and may_be_one_host(slurm_nodes.node, other.node)
    inner join cluster_source on other.cluster = cluster_source.cluster
    where other.is_in_service and not cluster_source.has_slurm
    group by all
),

cards as (
    select distinct
        cluster,
        node,
        card,
        has_slurm
    from exporter_series
    inner join cluster_source using (cluster)
    semi join node_capacity using (cluster, node)
    -- Without a serial number, a card is known only by its host's name.
    where not contains(card, '/')
),

-- A card's UUID shows it, whatever the two call the machine.
same_cards as (
    select
        cards.cluster,
        cards.node,
        min(other.cluster || '/' || other.node) as other_node
    from cards
    inner join cards as other using (card)
    where cards.has_slurm and not other.has_slurm
    group by all
),

workers_elsewhere as (
    select distinct pod_container.cluster
    from pod_container
    anti join cluster_source on pod_container.cluster = cluster_source.cluster and cluster_source.has_slurm
    left join pod_identity using (pod_key)
    where
        (pod_container.container = 'slurmd' or is_slurm_worker(pod_identity.labels))
        and exists (select 1 from slurm_cluster)
),

mixed as (
    select
        cluster,
        node
    from container
    semi join slurm_cluster using (cluster)
    where gpu_hours > 0 or cardinality(devices) > 0
    group by cluster, node, hour_ms
    having count(distinct source = 'slurm') > 1
),

sentences as (
    select
        if(is_same, 'cards_read_twice', 'node_name_shared') as code,
        cluster || '/' || node as subject,
        format('Cluster {} has a node of this name too. If it is one machine, it is paid for twice.', other_cluster)
            as message
    from twins
    anti join same_cards using (cluster, node)
    union
    select
        'cards_read_twice' as code,
        cluster || '/' || node as subject,
        format(
            'Its exporter shows a card of {} too. If they are two machines that one Prometheus scrapes, give each '
            || 'cluster a `selector`.', other_node
        ) as message
    from same_cards
    union
    select
        'cards_read_twice' as code,
        cluster as subject,
        'Its pods run slurmd, and Slurm is read under another cluster. If it is the same, those cards count twice.'
            as message
    from workers_elsewhere
    union
    select
        'cards_read_twice' as code,
        cluster || '/' || node as subject,
        'Both jobs and pods held its cards in one hour, and the pods are not known as workers of Slurm.' as message
    from mixed
    anti join worker_pod using (cluster, node)
)

select
    code,
    subject,
    string_agg(message, ' ' order by message) as message
from sentences
group by code, subject
