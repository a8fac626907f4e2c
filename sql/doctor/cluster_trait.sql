-- One row is a cluster with GPUs, with the series that it has and what Slurm's answers show.
with metrics as (
    select distinct
        cluster,
        replace(metric, 'pods:', '') as metric
    from stored_sample
    union
    select
        cluster,
        metric
    from stored_kube
    union
    select
        cluster,
        metric
    from stored_state
)

select
    cluster,
    pod_source,
    has_prometheus,
    array(
        select metrics.metric from metrics
        where metrics.cluster = cluster_source.cluster
    ) as metrics,
    array(
        select stored_outage.entity from stored_outage
        where stored_outage.cluster = cluster_source.cluster and stored_outage.node is null
    ) as listings,
    cluster in (select stored_job_wait.cluster from stored_job_wait) as has_waits
from cluster_source
semi join card_hour using (cluster)
where is_read
order by cluster
