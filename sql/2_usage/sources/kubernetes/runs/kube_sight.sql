-- One row says that kube-state-metrics shows health or waiting in an hour. An hour without any pod still shows that
-- none waited. Fills source_sight. Skipped without watched_cluster.
with ready as (
    select distinct
        cluster,
        hour_of(first_ms) as hour_ms
    from stored_state
    where metric = 'kube_node_status_condition'
),

-- Each of these shows another way to be down.
complete as (
    select cluster from stored_state
    where metric in ('kube_node_spec_unschedulable', 'kube_node_status_allocatable')
    group by cluster
    having count(distinct metric) = 2
),

phases as (
    select distinct
        cluster,
        hour_ms
    from pod_sign
    where metric = 'kube_pod_status_phase'
),

shown as (
    select
        *,
        'health' as shows
    from ready
    semi join complete using (cluster)
    union all
    select
        *,
        'waiting' as shows
    from phases
    union all
    select
        *,
        'waiting' as shows
    from ready
    where cluster in (select phases.cluster from phases)
)

select
    *,
    false as is_of_jobs
from shown
where shows = 'health' or (cluster, hour_ms) not in (select (one.cluster, one.hour_ms) from unsized_wait as one)
