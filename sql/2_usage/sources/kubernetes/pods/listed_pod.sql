-- One row is a pod that was seen on a node, from its first sample to its last. A pod that returns under its name has
-- another uid. Without uids, a new node or a pause makes it another pod. Skipped without stored_kube.
with unnamed as (
    select
        *,
        coalesce(first_ms > 600000 + lag(last_ms) over (partition by series_id order by first_ms), false) as is_back
    from kube_entry
    where metric = 'kube_pod_info' and uid is null
),

appearances as (
    select
        * exclude (first_ms, last_ms, readings),
        first_ms[1] as first_ms,
        last_ms[-1] as last_ms,
        uid as life
    from kube_series
    where metric = 'kube_pod_info' and uid is not null
    union all by name
    select
        *,
        concat(node, ' ', count_if(is_back) over (partition by series_id order by first_ms)) as life
    from unnamed
),

stays as (
    select
        cluster,
        namespace,
        pod,
        uid,
        life,
        node,
        max((last_ms, label_value(labels, 'created_by_kind'), label_value(labels, 'created_by_name'))) as creator,
        max(label_value(labels, 'priority_class')) as priority_class,
        min(first_ms) as first_ms,
        max(last_ms) as last_ms
    from appearances
    where node is not null and namespace is not null and pod is not null
    group by all
)

select
    cast(row_number() over (order by cluster, namespace, pod, life) as integer) as pod_id,
    * exclude (life, creator),
    creator[2] as creator_kind,
    creator[3] as creator_name
from stays
-- Until it is bound, a pod's series may carry the node of the exporter.
qualify row_number() over (partition by cluster, namespace, pod, life order by last_ms desc, node asc) = 1
