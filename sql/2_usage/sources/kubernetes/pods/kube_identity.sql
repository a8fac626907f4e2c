-- One row is the identity of pods that kube-state-metrics saw, or of volumes that no pod mounts.
-- Fills pod_identity. Skipped without stored_kube.
select
    pod_key,
    cluster,
    namespace,
    workload,
    labels,
    namespace_labels,
    node_labels,
    priority_class
from pod_version
semi join kube_pod_hour using (pod_key)
union
select
    pod_key,
    cluster,
    namespace,
    workload,
    null as labels,
    namespace_labels,
    null as node_labels,
    null as priority_class
from kube_volume
where workload is not null
