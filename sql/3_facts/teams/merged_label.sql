-- One row is a label that a workload shows only on nodes that have it too, so that it is taken for the node's. A source
-- may merge a node's labels into its pods', with no record of which is whose. Skipped without node_tenant.
with nodes as (
    select
        row_number() over () as place,
        *
    from node_tenant
),

tenants as (
    select
        place,
        node,
        is_unscraped,
        labels is null as is_unlisted,
        daemon_keys,
        unnest(pod_keys) as pod_key
    from nodes
),

seen as (
    select
        shown_label.*,
        tenants.place,
        tenants.node,
        tenants.is_unscraped,
        tenants.is_unlisted,
        list_contains(tenants.daemon_keys, pod_key) as is_daemon,
        -- Older builds merge only a few keys. One that is merged is on every pod of the node.
        bool_and(shown_label.shown is not null) over (partition by tenants.place, shown_label.label_key) as is_on_all,
        bool_or(list_count(shown_label.own_values) > 0) over (partition by shown_label.cluster, shown_label.label_key)
            as is_exported
    from tenants
    inner join shown_label using (pod_key)
),

daemons as (
    select
        cluster,
        namespace,
        workload,
        label_key,
        node,
        min(seen.shown) as shown,
        bool_and(is_unlisted) as is_unlisted
    from seen
    where is_daemon
    group by all
    having count(distinct coalesce(seen.shown, '')) = 1
),

keys as (
    select distinct label_key from shown_label
),

of_nodes as (
    select
        nodes.cluster,
        nodes.node,
        keys.label_key,
        coalesce(spelled_label(nodes.labels, keys.label_key), node_label(nodes.labels, keys.label_key)) as shown
    from nodes
    cross join keys
    union
    -- Without /assets, a DaemonSet tells: its pods have one template, so what differs between them is their nodes'.
    select
        cluster,
        node,
        label_key,
        shown
    from daemons
    qualify
        is_unlisted
        and count(distinct coalesce(shown, '')) over (partition by cluster, namespace, workload, label_key) > 1
)

select
    cluster,
    seen.namespace,
    seen.workload,
    label_key,
    shown
from seen
left join of_nodes using (cluster, node, label_key, shown)
group by all
-- A namespace's label lies over the node's, so what a pod shows beside one is never the node's.
having
    not bool_or(seen.is_on_namespace)
    and coalesce(
        -- A pod's own labels were scraped too. A label that is missing there counts only if other pods show its key.
        case
            when bool_or(list_contains(seen.own_values, shown)) then false
            when bool_and(seen.is_exported and coalesce(list_count(seen.own_values) = 0, false)) then true
        end,
        bool_and(of_nodes.node is not null and seen.is_on_all) filter (where not seen.is_unscraped),
        bool_or(of_nodes.node is not null)
    )
