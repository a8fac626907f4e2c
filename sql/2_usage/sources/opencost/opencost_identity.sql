-- Streamed: One row is the identity of pods that OpenCost saw. own_labels are the sets of labels that Prometheus shows
-- on the pods themselves. Fills pod_identity. Skipped without stored_container.
with pods as (
    select distinct
        pod_key(cluster, namespace, controller, pod, labels, namespace_labels) as pod_key,
        cluster,
        namespace,
        split_part(pod, ' ', 1) as pod,
        coalesce(controller, split_part(labelled_container.pod, ' ', 1)) as workload,
        labels,
        namespace_labels
    from labelled_container
),

priorities as (
    select
        cluster,
        namespace,
        pod,
        arg_max(label_value(labels, 'priority_class'), hour_ms) as priority_class
    from pod_series
    where metric = 'kube_pod_info' and contains(labels, '"priority_class"')
    group by all
)

select
    pods.* exclude (pod),
    max(priorities.priority_class) as priority_class,
    list(distinct scraped_label.labels order by scraped_label.labels) filter (where scraped_label.labels is not null)
        as own_labels
from pods
left join scraped_label using (cluster, namespace, pod)
left join priorities using (cluster, namespace, pod)
group by all
