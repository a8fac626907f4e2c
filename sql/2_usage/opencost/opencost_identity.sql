-- Streamed: OpenCost's part of `pod_identity`.
select distinct
    pod_key(cluster, namespace, controller, pod, labels, namespace_labels) as pod_key,
    cluster,
    namespace,
    coalesce(controller, split_part(pod, ' ', 1)) as workload,
    labels,
    namespace_labels
from labelled_container
