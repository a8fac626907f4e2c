-- Streamed: One row is what a series said of a pod in an hour, where pods are read from Prometheus.
-- Fills pod_sign. Skipped without stored_kube.
select
    cluster,
    metric,
    labels,
    namespace,
    pod,
    coalesce(uid, '') as uid,
    hour_of(first_ms) as hour_ms,
    first_ms,
    last_ms,
    scrape_interval.interval_ms,
    reading
from kube_entry
left join scrape_interval using (cluster)
where tells_of_runs(metric)
