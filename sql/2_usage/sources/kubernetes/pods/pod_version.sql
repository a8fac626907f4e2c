-- One row says what rules can see of a pod, from the hour in which that last changed. As with OpenCost, a pod's labels
-- lie over its namespace's. Its node's labels are kept apart.
with objects as (
    select
        pod_id,
        cluster,
        unnest(['pod ' || pod_id, 'namespace ' || namespace, 'node ' || node]) as object,
        unnest(['pod', 'namespace', 'node']) as kind
    from kube_pod
),

moments as (
    select distinct
        objects.pod_id,
        coalesce(label_change.from_ms, 0) as from_ms
    from objects
    left join label_change using (cluster, object)
),

wanted as (
    select * from moments
    inner join objects using (pod_id)
),

layers as (
    select
        wanted.pod_id,
        wanted.from_ms,
        any_value(label_change.labels) filter (where wanted.kind = 'pod') as of_pod,
        any_value(label_change.labels) filter (where wanted.kind = 'namespace') as of_namespace,
        any_value(label_change.labels) filter (where wanted.kind = 'node') as of_node
    from wanted
    asof left join label_change
        on
            wanted.cluster = label_change.cluster and wanted.object = label_change.object
            and wanted.from_ms >= label_change.from_ms
    group by all
)

select
    pod_id,
    layers.from_ms,
    kube_pod.cluster,
    kube_pod.namespace,
    coalesce(set_name(of_pod), pod_workload.workload) as workload,
    cast(json_merge_patch(coalesce(of_namespace, '{}'), coalesce(of_pod, '{}')) as varchar) as labels,
    layers.of_namespace as namespace_labels,
    layers.of_node as node_labels,
    kube_pod.priority_class,
    pod_key(
        kube_pod.cluster, kube_pod.namespace, pod_workload.workload, '', concat(labels, of_node, priority_class),
        namespace_labels
    ) as pod_key
from layers
inner join kube_pod using (pod_id)
inner join pod_workload using (pod_id)
