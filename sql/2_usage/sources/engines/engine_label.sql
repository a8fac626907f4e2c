-- One row is a series of an inference engine that is read, with what its labels say. `model` is the first whose
-- engine_metrics match.
with labelled as (
    select
        series.series_id,
        series.cluster,
        series.labels,
        engine_metric.engine,
        engine_metric.kind,
        engine_metric.preference,
        cast(cast(series.labels as json) as map (varchar, varchar)) as label
    from series
    inner join engine_metric on series.metric = engine_metric.metric
),

selected as (
    select
        labelled.series_id,
        engine_selector.model
    from labelled
    cross join engine_selector
    group by labelled.series_id, engine_selector.rank, engine_selector.model
    having
        bool_and(matches(
            coalesce(
                exported_label(labelled.labels, engine_selector.label_key),
                if(engine_selector.label_key = 'cluster', labelled.cluster, null)
            ),
            engine_selector.globs
        ))
    qualify engine_selector.rank = min(engine_selector.rank) over (partition by labelled.series_id)
),

ends as (
    select
        series_id,
        max(times_ms[-1]) as last_ms
    from series_hour
    where kind = 'inference'
    group by series_id
)

select
    labelled.*,
    selected.model,
    ends.last_ms,
    first_label(label, ['exported_pod', 'pod', 'kubernetes_pod_name', 'pod_name']) as pod,
    first_label(label, ['exported_namespace', 'namespace', 'kubernetes_namespace']) as namespace,
    first_label(label, ['hpc_job', 'slurm_job_id', 'slurm_job', 'job_id', 'jobid']) as job_id,
    lower(coalesce(
        first_label(label, ['node', 'Hostname', 'hostname']), regexp_replace(label['instance'], ':\d+$', '')
    )) as host,
    first_label(label, ['exported_model_name', 'model_name']) as served_name,
    first_label(label, ['engine', 'dp_rank']) as dp_rank,
    regexp_extract(label['instance'], ':(\d+)$', 1) as port,
    try_cast(label['le'] as double) as bucket_seconds,
    [cluster, namespace, coalesce(pod, label['instance']), job_id, engine, served_name, selected.model] as server,
    labels_named(label, ['finished_reason', 'cache_source', 'category', 'is_streaming', 'priority']) as part
from labelled
inner join ends using (series_id)
left join selected using (series_id)
-- SGLang's gauges repeat their total by priority.
where not (is_gauge(kind) and first_label(label, ['priority']) is not null)
qualify preference = min(preference) over (partition by server, kind)
