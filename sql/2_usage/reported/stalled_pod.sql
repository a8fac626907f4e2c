-- Pods that hold devices on a node, and that OpenCost leaves out because they do not run again that day.
-- One row per pod and such hour. A wait before a run is a waiting_claim. Skipped without pod_series.
with bound as (
    select
        series.cluster,
        lower(exported_label(series.labels, 'node')) as node,
        exported_label(series.labels, 'namespace') as namespace,
        exported_label(series.labels, 'pod') as pod,
        coalesce(label_value(series.labels, 'uid'), '') as uid,
        min(list_min(times_ms)) as from_ms,
        max(list_max(times_ms)) + coalesce(min(times_ms[2] - times_ms[1]), 0) as to_ms
    from series
    inner join series_hour using (series_id)
    where series.kind = 'request' and not is_other_device(lower(label_value(series.labels, 'resource')))
    group by all
),

-- A request outlasts a finished pod, so its phase says for how much of the hour it held. Copies of a series agree.
phases as (
    select
        cluster,
        namespace,
        pod,
        uid,
        hour_ms,
        labels,
        max(reading) as share
    from pod_series
    where metric = 'kube_pod_status_phase' and reading > 0
    group by all
),

nodes as (
    select
        cluster,
        node,
        hour_ms
    from opencost_container
    union
    select
        cluster,
        node,
        hour_ms
    from listed_node
),

-- A gap of OpenCost is held aside as such. Older builds report 55 minutes of an hour.
whole_hours as (
    select
        cluster,
        hour_ms
    from opencost_container
    where running_hours >= 0.9 and not is_unscraped
),

hours as (
    select
        bound.*,
        hour_ms,
        greatest(from_ms, hour_ms) as started_ms,
        cast(overlap_ms(from_ms, to_ms, hour_ms, hour_ms + 3600000) * least(exact_sum(phases.share), 1) as bigint)
            as held_ms
    from bound
    inner join phases using (cluster, namespace, pod, uid)
    semi join nodes using (cluster, node, hour_ms)
    semi join whole_hours using (cluster, hour_ms)
    group by cluster, node, namespace, pod, uid, from_ms, to_ms, hour_ms
),

stalled as (
    select hours.*
    from hours
    anti join opencost_container as runs
        on
            hours.cluster = runs.cluster and hours.namespace = runs.namespace and hours.pod = runs.pod
            and runs.running_hours > 0 and hours.started_ms < runs.ended_ms and hours.to_ms > runs.started_ms
    where hours.held_ms > 0
    -- Two minutes lie within the steps of the two sources.
    qualify sum(hours.held_ms) over (partition by hours.cluster, hours.namespace, hours.pod, hours.uid) > 120000
),

latest as (
    select * from scraped_label
    qualify row_number() over (
        partition by cluster, namespace, pod, uid order by last_ms desc, strlen(labels) desc, labels
    ) = 1
),

labelled as (
    select
        stalled.*,
        own.labels,
        of_namespace.labels as namespace_labels,
        listed_node.labels as node_labels,
        coalesce(set_name(own.labels), controller_name(stalled.pod, own.labels)) as controller
    from stalled
    left join listed_node using (cluster, node, hour_ms)
    left join latest as own using (cluster, namespace, pod, uid)
    left join latest as of_namespace
        on
            stalled.cluster = of_namespace.cluster and stalled.namespace = of_namespace.namespace
            and of_namespace.pod is null
)

select
    * exclude (from_ms, to_ms, controller),
    coalesce(controller, pod) as workload,
    -- It must differ from each key that OpenCost's rows have.
    hash(pod_key(cluster, namespace, controller, pod, labels, namespace_labels), node_labels) as pod_key
from labelled
