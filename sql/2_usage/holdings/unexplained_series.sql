-- The exporters' series that may show a holder of whom we know nothing: they name a pod without a request or a claim,
-- or name nobody on a node where only the exporter could. One row per series.
select gpu_series.* from gpu_series
anti join held_device using (cluster, namespace, pod)
anti join gpu_container using (cluster, namespace, pod)
anti join pod_claim using (cluster, namespace, pod)
anti join worker_pod using (cluster, namespace, pod)
where gpu_series.pod is not null and gpu_series.dra_claim is null
union all
select gpu_series.* from gpu_series
semi join claim_node using (cluster, node)
anti join held_device using (cluster, node)
where gpu_series.pod is null and gpu_series.dra_claim is null
