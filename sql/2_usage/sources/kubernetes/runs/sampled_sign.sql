-- Streamed: One row is what a series said of a pod in an hour, where a Prometheus stands beside another source of pods.
-- A request for a device shows the pod's life as well. Fills pod_sign. Skipped without stored_sample.
select
    * exclude (times_ms),
    times_ms[1] as first_ms,
    times_ms[-1] as last_ms,
    times_ms[2] - times_ms[1] as interval_ms
from pod_series
where tells_of_runs(metric) and reading > 0
union all by name
select
    request_series.cluster,
    'request' as metric,
    request_series.labels,
    exported_label(request_series.labels, 'namespace') as namespace,
    exported_label(request_series.labels, 'pod') as pod,
    coalesce(label_value(request_series.labels, 'uid'), '') as uid,
    series_hour.hour_ms,
    series_hour.times_ms[1] as first_ms,
    series_hour.times_ms[-1] as last_ms,
    series_hour.times_ms[2] - series_hour.times_ms[1] as interval_ms,
    highest_amount(series_hour.readings) as reading
from request_series
inner join series_hour using (series_id)
