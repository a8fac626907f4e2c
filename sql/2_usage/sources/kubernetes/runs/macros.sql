-- These series say when a pod waited, where it ran and how it ended.
create macro tells_of_runs(metric) as
metric in (
    'kube_pod_info', 'kube_pod_created', 'kube_pod_status_scheduled_time', 'kube_pod_start_time',
    'kube_pod_completion_time', 'kube_pod_deletion_timestamp', 'kube_pod_status_phase', 'kube_pod_status_reason',
    'kube_pod_status_disruption_reason', 'kube_pod_container_status_terminated_reason'
);
