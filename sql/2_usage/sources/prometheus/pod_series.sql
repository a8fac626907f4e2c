-- One row is an hour of a series about pods or namespaces, from a Prometheus beside OpenCost.
select
    cluster,
    substr(metric, 6) as metric,
    labels,
    label_value(labels, 'namespace') as namespace,
    label_value(labels, 'pod') as pod,
    coalesce(label_value(labels, 'uid'), '') as uid,
    epoch_ms(hour) as hour_ms,
    times_ms,
    list_avg(list_filter(readings, lambda reading: reading between 0 and 1e15)) as reading
from stored_sample
where starts_with(stored_sample.metric, 'pods:')
