-- GPU requests as kube-state-metrics reports them, copies merged. One row per container, resource and hour.
select
    series.cluster,
    exported_label(series.labels, 'node') as node,
    exported_label(series.labels, 'namespace') as namespace,
    exported_label(series.labels, 'pod') as pod,
    exported_label(series.labels, 'container') as container,
    label_value(series.labels, 'resource') as resource,
    series_hour.hour_ms,
    max(list_max(list_filter(series_hour.readings, lambda reading: reading between 0 and 10000))) as devices
from series_hour
inner join series on series_hour.series_id = series.series_id
where series_hour.kind = 'request'
group by all
