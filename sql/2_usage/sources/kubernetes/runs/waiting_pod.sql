-- One row is a pod that waited for a node, with what rules can see of it. A gate holds a pod, so its wait begins when
-- that opens. Kueue's gate is a queue, and counts. Skipped without pod_life.
with gates as (
    select
        cluster,
        label_value(labels, 'namespace') as namespace,
        label_value(labels, 'pod') as pod,
        coalesce(label_value(labels, 'uid'), '') as uid,
        max(to_ms) as gated_until_ms
    from state_span
    where metric = 'kube_pod_status_reason'
    group by all
),

waits as (
    select
        pod_life.*,
        gates.gated_until_ms,
        coalesce(bound_ms, pending_until_ms) as to_ms
    from pod_life
    left join gates using (cluster, namespace, pod, uid)
    where to_ms > coalesce(created_ms, first_ms) and to_ms > (select epoch_ms(usage_day.day) from usage_day)
),

label_sets as (
    select
        cluster,
        namespace,
        pod,
        labels,
        last_ms[-1] as last_ms
    from kube_series
    where metric in ('kube_pod_labels', 'kube_namespace_labels')
    union all
    select
        cluster,
        namespace,
        pod,
        labels,
        hour_ms as last_ms
    from pod_series
    where metric in ('kube_pod_labels', 'kube_namespace_labels')
),

latest as (
    select
        cluster,
        namespace,
        pod,
        cast(object_labels(
            arg_max(label_sets.labels, (last_ms, strlen(label_sets.labels), label_sets.labels))
        ) as varchar) as labels
    from label_sets
    semi join waits
        on
            label_sets.cluster = waits.cluster and label_sets.namespace = waits.namespace
            and coalesce(label_sets.pod = waits.pod, true)
    group by cluster, namespace, pod
),

labelled as (
    select
        waits.*,
        own.labels as own_labels,
        of_namespace.labels as namespace_labels,
        coalesce(
            set_name(own.labels),
            case waits.creator_kind
                when 'ReplicaSet' then regexp_replace(waits.creator_name, '-\w{5,10}$', '')
                when 'Job' then regexp_replace(waits.creator_name, '-\d{8,}$', '')
                else waits.creator_name
            end,
            waits.pod
        ) as workload
    from waits
    left join latest as own using (cluster, namespace, pod)
    left join latest as of_namespace
        on
            waits.cluster = of_namespace.cluster and waits.namespace = of_namespace.namespace
            and of_namespace.pod is null
)

select
    cluster,
    namespace,
    pod,
    uid,
    workload,
    cast(json_merge_patch(coalesce(namespace_labels, '{}'), coalesce(own_labels, '{}')) as varchar) as labels,
    namespace_labels,
    priority_class,
    hash('waiting', cluster, namespace, workload, own_labels, priority_class) as pod_key,
    if(bound_ms is null, null, run_key(cluster, namespace, pod, scheduled_ms)) as run_key,
    least(greatest(
        coalesce(created_ms, first_ms), if(contains(own_labels, '"kueue_x_k8s_io_'), null, gated_until_ms)
    ), to_ms) as from_ms,
    gated_until_ms,
    to_ms,
    case
        when to_ms >= day_end_ms(usage_day) then 'waiting'
        when bound_ms is null then 'gave_up'
    end as status
from labelled
cross join usage_day
