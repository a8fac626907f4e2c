-- One row is the identity of pods that waited. Fills pod_identity. Skipped without waiting_pod.
select distinct
    pod_key,
    cluster,
    namespace,
    workload,
    labels,
    namespace_labels,
    priority_class,
    true as holds_nothing
from waiting_pod
