-- Everything that rules can see of a pod. Pods that look the same share a row, so rules are matched once.
select distinct
    pod_key(cluster, namespace, controller, pod, labels, namespace_labels) as pod_key,
    cluster,
    namespace,
    coalesce(controller, split_part(pod, ' ', 1)) as workload,
    labels,
    namespace_labels
from labelled_container
